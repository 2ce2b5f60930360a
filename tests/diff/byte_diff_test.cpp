#include "diff/byte_diff.h"

#include <random>

#include "diff/hex_diff.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string random_bytes(std::mt19937& random, std::size_t size, unsigned values = 256) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() % values);
  return bytes;
}

ByteDiff diff_of(const std::string& left, const std::string& right) { return diff_bytes(Bytes(left), Bytes(right)); }

std::string mutated(std::mt19937& random, std::string bytes) {
  for (std::size_t edits = random() % 6; edits > 0; --edits) {
    const std::size_t place = random() % (bytes.size() + 1);
    const std::size_t size = random() % (random() % 2 == 0 ? 5 : 300);
    const std::string added =
        random() % 3 == 0 ? bytes.substr(random() % (bytes.size() + 1), size) : random_bytes(random, size);
    bytes.replace(place, random() % 2 == 0 ? size : random() % 40, added);
  }
  return bytes;
}

TEST(ByteDiffs, EditsAreTightAndTurnLeftIntoRight) {
  std::mt19937 random(1);
  for (int n = 0; n < 1500; ++n) {
    const std::string left = random_bytes(random, random() % (n % 2 == 0 ? 40 : 5000), 1U << (random() % 9));
    const std::string right = mutated(random, left);
    const ByteDiff diff = diff_of(left, right);
    std::string result;
    std::size_t done = 0;
    for (const Edit& edit : diff.edits) {
      ASSERT_GE(edit.left.begin, done);
      result += left.substr(done, edit.left.begin - done);
      ASSERT_EQ(result.size(), edit.right.begin);
      result += right.substr(edit.right.begin, edit.right.size());
      done = edit.left.end;
      if (edit.left.empty() || edit.right.empty()) continue;
      ASSERT_NE(left[edit.left.begin], right[edit.right.begin]);
      ASSERT_NE(left[edit.left.end - 1], right[edit.right.end - 1]);
    }
    ASSERT_EQ(result + left.substr(done), right);
    for (const Edit& move : diff.moves) {
      ASSERT_EQ(left.substr(move.left.begin, move.left.size()), right.substr(move.right.begin, move.right.size()));
    }
  }
}

TEST(ByteDiffs, FindsChangesInPlaceBetweenShiftsAndZeros) {
  std::mt19937 random(2);
  const auto filler = [&] { return random_bytes(random, 3000) + std::string(50000, '\0') + "."; };
  const std::string a = filler();
  const std::string b = filler();
  const std::string c = filler();
  EXPECT_THAT(diff_of(a + "2024" + b + "1111" + c + "gone", "+" + a + "2025" + b + "2222" + c).edits,
              ElementsAre(Edit{{0, 0}, {0, 1}}, Edit{{53004, 53005}, {53005, 53006}},
                          Edit{{106006, 106010}, {106007, 106011}}, Edit{{159011, 159015}, {159012, 159012}}));
}

TEST(ByteDiffs, FindsAMove) {
  std::mt19937 random(3);
  const std::string small = "<" + random_bytes(random, 998) + ">";
  const std::string large = "[" + random_bytes(random, 8998) + "]";
  const ByteDiff diff = diff_of(small + large, large + small);
  EXPECT_THAT(diff.edits, ElementsAre(Edit{{0, 1000}, {0, 0}}, Edit{{10000, 10000}, {9000, 10000}}));
  EXPECT_THAT(diff.moves, ElementsAre(Edit{{0, 1000}, {9000, 10000}}));
}

TEST(ByteDiffs, BoundsTheNumberOfEdits) {
  const std::string left(6 * mebibyte, '\0');
  std::string right = left;
  for (std::size_t i = 0; i < right.size(); i += 6) right[i] = 1;
  EXPECT_LE(diff_of(left, right).edits.size(), 512 * kibibyte);
}

HexDiff hex_of(const HexSide& left, const HexSide& right, std::size_t context = 7) {
  return hex_diff(left, right, diff_bytes(left.bytes, right.bytes), context);
}

HexDiff xxd_of(const std::string& left, const std::string& right, std::size_t context = 7) {
  return hex_of({Bytes(left), write_xxd_row}, {Bytes(right), write_xxd_row}, context);
}

using HexDiffs = Sandbox;

TEST_F(HexDiffs, EqualsTheDiffOfXxdWhereNothingShifted) {
  std::mt19937 random(4);
  for (int n = 0; n < 60; ++n) {
    const std::string left = random_bytes(random, n == 0 ? 0 : random() % 3000, n % 4 == 1 ? 1 : 256);
    std::string right = left;
    for (std::size_t edits = random() % 8; edits > 0 && !left.empty(); --edits) {
      const std::size_t place = random() % left.size();
      const std::size_t size = std::min<std::size_t>(1 + random() % 40, left.size() - place);
      right.replace(place, size, random_bytes(random, size));
    }
    if (n % 4 == 0) right += random_bytes(random, 1 + random() % 100);
    write("left", left);
    write("right", right);
    const std::size_t context = n % 3 == 0 ? 0 : 7;
    const HexDiff diff = xxd_of(left, right, context);
    EXPECT_EQ(diff.unified, run("diff -U" + std::to_string(context) + " <(xxd left) <(xxd right) | tail -n +3").out);
    EXPECT_THAT(diff.notes, IsEmpty());
  }
}

TEST_F(HexDiffs, EqualsTheDiffOfReadelf) {
  std::mt19937 random(5);
  const std::string left = random_bytes(random, 999);
  const std::string right = "?" + left.substr(1, 990) + "changed!!";
  write("left", left);
  write("right", right);
  sh("for side in left right; do objcopy -I binary -O elf64-little --rename-section .data=.$side "
     "--change-addresses 0x123456780 $side $side.o; readelf --wide --hex-dump=.$side $side.o > $side.txt; done");
  const HexSide left_side{Bytes(left), write_readelf_row, 0x123456780, "\nHex dump of section '.left':\n", "\n"};
  const HexSide right_side{Bytes(right), write_readelf_row, 0x123456780, "\nHex dump of section '.right':\n", "\n"};
  EXPECT_EQ(hex_of(left_side, right_side).unified, run("diff -U7 left.txt right.txt | tail -n +3").out);
  EXPECT_EQ(hex_of({Bytes(), write_readelf_row}, right_side).unified,
            run("diff -U7 /dev/null right.txt | tail -n +3").out);
}

TEST_F(HexDiffs, SkipsRowsThatOnlyShiftedButHidesNoFlip) {
  std::mt19937 random(6);
  const std::string left = random_bytes(random, 2000);
  const std::string right = left.substr(0, 500) + "new" + left.substr(500);
  const HexDiff diff = xxd_of(left, right);
  EXPECT_THAT(diff.unified, testing::StartsWith("@@ -25,8 +25,8 @@\n"));
  EXPECT_EQ(std::ranges::count(diff.unified, '\n'), 10);
  EXPECT_THAT(diff.notes, ElementsAre(HasSubstr("only shifted")));
  for (std::size_t i = 0; i < right.size(); ++i) {
    std::string flipped = right;
    flipped[i] ^= 1;
    ASSERT_NE(xxd_of(left, flipped).unified, diff.unified) << i;
  }
}

TEST_F(HexDiffs, ShowsAChangeOfAddressAlone) {
  const Bytes bytes(std::string(1000, 'x'));
  const HexDiff diff = hex_of({bytes, write_xxd_row, 0x10}, {bytes, write_xxd_row, 0x1000});
  EXPECT_THAT(diff.unified, testing::MatchesRegex("@@ -1 \\+1 @@\n-00000010: [78x ]*\n\\+00001000: [78x ]*\n"));
  EXPECT_THAT(diff.notes, testing::Contains("The start address changed from 0x10 to 0x1000."));
}

TEST_F(HexDiffs, HashesWhatItLeavesOut) {
  const std::string left(3 * mebibyte, '\0');
  for (const std::size_t step : {1, 32}) {
    std::string right = left;
    for (std::size_t i = 0; i < right.size(); i += step) right[i] = 1;
    const HexDiff diff = xxd_of(left, right);
    EXPECT_TRUE(diff.cut_short);
    EXPECT_LT(std::ranges::count(diff.unified, '\n'), step == 1 ? 4200 : 200'000);
    right[right.size() - 100'000] = 2;
    EXPECT_TRUE(xxd_of(left, right).unified != diff.unified);
  }
}

}  // namespace
}  // namespace diffcause
