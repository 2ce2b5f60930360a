#include "diff/line_diff.h"

#include <algorithm>
#include <random>

#include "diff/hunks.h"
#include "io/text.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using Lines = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;

std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

std::string source_line(std::mt19937& random) {
  const Lines common{"\n", "\n", "}\n", "  }\n", "  return 0;\n"};
  const std::size_t choice = random() % 14;
  return choice < common.size() ? common[choice] : "  call(" + std::to_string(random() % 2000) + ");\n";
}

Lines numbered_lines(std::size_t count) {
  Lines lines;
  for (std::size_t i = 0; i < count; ++i) lines.push_back(std::to_string(i) + "\n");
  return lines;
}

/// Applies a diff as strictly as possible: every old line and every number in a header must be right.
std::string patched(std::string_view left, std::string_view unified) {
  const std::vector<std::string_view> old_lines = split_lines(left);
  const auto range_of = [](std::string_view field) {
    const auto numbers = split(field.substr(1), ',');
    const std::size_t size = numbers.size() > 1 ? parse_unsigned(numbers[1]).value() : 1;
    const std::size_t begin = parse_unsigned(numbers[0]).value() - (size > 0 ? 1 : 0);
    return std::pair(begin, begin + size);
  };
  Lines result;
  std::size_t next = 0;
  std::pair<std::size_t, std::size_t> ends;
  for (const std::string_view line : split_lines(unified)) {
    if (line[0] == '@') {
      EXPECT_EQ(ends, std::pair(next, result.size()));
      const auto fields = split(line, ' ');
      while (next < range_of(fields[1]).first) result.emplace_back(old_lines.at(next++));
      EXPECT_EQ(range_of(fields[2]).first, result.size());
      ends = {range_of(fields[1]).second, range_of(fields[2]).second};
    }
    if (line[0] == ' ' || line[0] == '-') {
      EXPECT_EQ(trim_end(line.substr(1), "\n"), trim_end(old_lines.at(next++), "\n"));
    }
    if (line[0] == ' ' || line[0] == '+') result.emplace_back(line.substr(1));
  }
  EXPECT_EQ(ends, std::pair(next, result.size()));
  while (next < old_lines.size()) result.emplace_back(old_lines[next++]);
  return joined(result);
}

std::size_t removed_lines(const Lines& left, const Lines& right) {
  const std::string unified = unified_diff(joined(left), joined(right), 3);
  EXPECT_TRUE(patched(joined(left), unified) == joined(right));
  std::size_t count = 0;
  for (const ChangedBlock& block : changed_blocks(unified)) count += block.removed.size();
  return count;
}

using LineDiff = Sandbox;

TEST_F(LineDiff, AgreesWithDiffOnOrdinaryEdits) {
  constexpr int cases = 200;
  std::mt19937 random(1);
  Lines ours;
  for (int n = 0; n < cases; ++n) {
    Lines left(20 + random() % 150);
    for (std::string& line : left) line = source_line(random);
    Lines right = left;
    for (std::size_t edits = 1 + random() % 4; edits > 0; --edits) {
      auto place = right.begin() + static_cast<int>(random() % (right.size() - 2));
      const std::size_t most = n % 2 == 0 ? 5 : 40;
      place = right.erase(place,
                          place + std::min<std::ptrdiff_t>(static_cast<int>(random() % most), right.end() - place - 3));
      for (std::size_t added = random() % most; added > 0; --added) place = right.insert(place, source_line(random));
    }
    write("left" + std::to_string(n), joined(left));
    write("right" + std::to_string(n), joined(right));
    ours.push_back(unified_diff(joined(left), joined(right), 7));
  }
  sh("for left in left*; do diff -a -U7 $left right${left#left} > diff${left#left} || true; done");
  for (int n = 0; n < cases; ++n) {
    const std::string theirs = read("diff" + std::to_string(n));
    EXPECT_EQ(ours[n], theirs.substr(std::min(theirs.find("@@"), theirs.size()))) << n;
  }
}

TEST_F(LineDiff, EveryDiffApplies) {
  std::mt19937 random(2);
  const auto text = [&] {
    std::string result(random() % 60, '\n');
    for (char& c : result) c = std::string_view("aab\n\n\n")[random() % 6];
    return result;
  };
  const auto terminated = [](const std::string& s) { return s.empty() || s.ends_with('\n') ? s : s + "\n"; };
  for (int n = 0; n < 5000; ++n) {
    const std::string head = n % 2 == 0 ? text() : "";
    const std::string tail = n % 3 == 0 ? text() : "";
    const std::string left = joined({head, text(), tail});
    const std::string right = joined({head, text(), tail});
    const std::string unified = unified_diff(left, right, random() % 5);
    ASSERT_EQ(unified.empty(), left == right);
    ASSERT_EQ(terminated(patched(left, unified)), terminated(right)) << unified;
  }
}

TEST_F(LineDiff, NotesAMissingNewlineOnlyWhenTheSidesDisagree) {
  EXPECT_EQ(unified_diff("x\ny", "x\ny\n", 7), "@@ -1,2 +1,2 @@\n x\n-y\n\\ No newline at end of file\n+y\n");
  EXPECT_EQ(unified_diff("x\ny", "z\ny", SIZE_MAX), "@@ -1,2 +1,2 @@\n-x\n+z\n y\n");
  EXPECT_EQ(unified_diff("", "x\n", 0), "@@ -0,0 +1 @@\n+x\n");
}

TEST_F(LineDiff, StaysSensibleBeyondItsBudget) {
  std::mt19937 random(3);
  Lines left = numbered_lines(30000);
  Lines right = left;
  std::ranges::shuffle(right, random);
  EXPECT_LT(removed_lines(left, right), left.size() - 200);

  // No line is unique here, so only phrases can be anchors.
  for (std::string& line : left) line = std::to_string(random() % 50) + "\n";
  right = left;
  std::ranges::rotate(right, right.begin() + 8000);
  EXPECT_EQ(removed_lines(left, right), 8000);

  for (std::string& line : right) line = std::to_string(random() % 50) + "\n";
  EXPECT_LT(removed_lines(left, right), left.size() * 9 / 10);
}

TEST_F(LineDiff, StopsAtTheDeadline) {
  EXPECT_THROW(unified_diff("a\n", "b\n", 7, Deadline(std::chrono::milliseconds(0))), LimitReached);
}

TEST(Hunks, ReadsBlocks) {
  const std::string unified = unified_diff("a\nb\nc", "x\nb\nc\n", 7);
  const std::vector<ChangedBlock> blocks = changed_blocks(unified);
  ASSERT_EQ(blocks.size(), 2);
  EXPECT_THAT(blocks[0].removed, ElementsAre("a\n"));
  EXPECT_THAT(blocks[0].added, ElementsAre("x\n"));
  EXPECT_THAT(blocks[1].removed, ElementsAre("c"));
  EXPECT_THAT(blocks[1].added, ElementsAre("c\n"));
}

TEST(Hunks, TellsOrderAndLineEndingsFromOtherChanges) {
  EXPECT_TRUE(only_order_differs(changed_blocks("-a\n b\n+a\n")));
  EXPECT_FALSE(only_order_differs(changed_blocks("-a\n-a\n-b\n c\n+a\n+b\n+b\n")));
  EXPECT_FALSE(only_order_differs(changed_blocks(unified_diff("y", "y\n", 7))));
  EXPECT_TRUE(only_line_endings_differ(changed_blocks("-a\r\n+a\n")));
  EXPECT_FALSE(only_line_endings_differ(changed_blocks("-a\r\n b\n+a\n")));
  EXPECT_FALSE(only_line_endings_differ(changed_blocks("-a \n+a\n")));
}

std::string shortened(const std::string& left, const std::string& right) {
  std::string result = shorten_long_lines(unified_diff(left, right, 7));
  EXPECT_TRUE(shorten_long_lines(result) == result);
  return result;
}

TEST(LongLines, KeepsEveryChangeAndCutsBetweenCharacters) {
  std::string filler;
  for (int i = 0; i < 5000; ++i) filler += "€";
  const std::string result = shortened(joined({filler, "\n", filler, "<1>", filler, "<22>", filler, "\n"}),
                                       joined({filler, "\n", filler, "<3>", filler, "<>", filler, "\n"}));
  EXPECT_LT(result.size(), 1200);
  for (const char* part : {"€<1>€", "€<22>€", "€<3>€", "€<>€", "€[… 14880 bytes …]€"})
    EXPECT_THAT(result, HasSubstr(part));
  EXPECT_EQ(std::ranges::count(result, '\x82'), std::ranges::count(result, '\xac'));
}

TEST(LongLines, KeepsNewLinesWholeUpToALimit) {
  const std::string line = std::string(4096, 'a') + "\n";
  EXPECT_EQ(shortened(line, "b" + line.substr(1)), unified_diff(line, "b" + line.substr(1), 7));
  std::string huge(1'000'000, 'x');
  EXPECT_TRUE(shortened("", huge) == unified_diff("", huge, 7));
  huge += huge;
  const std::string before = shortened("", huge);
  EXPECT_LT(before.size(), 1'100'000);
  huge[1'500'000] = 'y';
  EXPECT_TRUE(shortened("", huge) != before);
}

}  // namespace
}  // namespace diffcause
