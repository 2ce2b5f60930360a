#include "import/lines.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compare/lines.h"
#include "diff/hunks.h"
#include "formats/language/language.h"
#include "formats/text/line_order.h"
#include "io/matches.h"
#include "io/regex.h"
#include "io/text.h"
#include "model/census.h"

namespace diffcause {
namespace {

struct Entry {
  std::string_view name;
  unsigned mode = 0;
  std::string_view owner;
  std::string_view size;
  std::string_view time;
};

unsigned parse_mode(std::string_view text) {
  unsigned mode = text[0] == 'd' ? S_IFDIR : text[0] == 'l' ? S_IFLNK : S_IFREG;
  for (unsigned bit = 0; bit < 9 && bit + 1 < text.size(); ++bit) {
    const char c = text[1 + bit];
    if (c != '-' && c != 'S' && c != 'T') mode |= 0400U >> bit;
    if (std::string_view("sStT").find(c) != std::string_view::npos) mode |= static_cast<unsigned>(S_ISUID) >> bit / 3;
  }
  return mode;
}

std::optional<Entry> parse_entry(std::string_view line) {
  static const Regex time(
      R"(^[-?hdlcbps][-rwxsStTa]{6,9} .*? \K(?:\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}|\d\d-\w{3}-\d\d \d\d:\d\d)(?= .))");
  static const Regex size(R"(\d+(?= (?:\S\S \S{4} )?$))");
  line = trim_end(line, "\n");
  const std::optional<std::string_view> when = time.find(line);
  const std::string_view head = when ? line.substr(0, position_in(line, *when)) : "";
  const std::optional<std::string_view> length = size.find(head);
  if (!length) return std::nullopt;
  const std::string_view mode = head.substr(0, head.find(' '));
  const std::string_view name = line.substr(head.size() + when->size() + 1);
  // zipinfo has the version of the archiver where the others have the owner.
  const bool is_zip = when->size() < 20;
  return Entry{mode[0] == 'l' ? name.substr(0, name.find(" -> ")) : name, parse_mode(mode),
               is_zip ? "" : trim(head.substr(mode.size(), position_in(head, *length) - mode.size())), *length, *when};
}

Access access_of(const Entry& entry) {
  static const Regex id(R"(\(\K\d+(?=\)))");
  const std::vector<std::string_view> ids = all_matches(id, entry.owner);
  if (ids.size() != 2) return {entry.mode, {.name = std::string(entry.owner)}};
  return {entry.mode, {parse_unsigned(ids[0])}, {parse_unsigned(ids[1])}};
}

void compare_entries(const Entry& left, const Entry& right, std::vector<Change>& changes) {
  const auto add = [&](Kind kind, const char* name, std::string_view a, std::string_view b) {
    if (a == b) return;
    changes.push_back({kind, std::string(left.name), name, std::string(a), std::string(b)});
    if (kind == Kind::mode || kind == Kind::owner)
      judge_alone(changes.back(), left.name, {access_of(left), access_of(right)});
  };
  add(Kind::mode, "mode", fmt::format("{:o}", left.mode), fmt::format("{:o}", right.mode));
  add(Kind::owner, "owner", left.owner, right.owner);
  add(Kind::size, "size", left.size, right.size);
  add(Kind::member_time, "mtime", left.time, right.time);
}

/// The bytes of a row, and its address.
std::optional<std::pair<std::string_view, std::string>> parse_row(std::string_view line) {
  static const Regex address(R"(^(?:  0x[\da-f]{8,16} |[\da-f]{8,16}: ))");
  const std::optional<std::string_view> start = address.find(line);
  if (!start) return std::nullopt;
  std::string digits(line.substr(start->size(), start->starts_with(' ') ? 35 : 39));
  std::erase(digits, ' ');
  std::string bytes;
  for (std::size_t i = 0; i + 1 < digits.size(); i += 2)
    bytes += static_cast<char>(parse_unsigned(digits.substr(i, 2), 16).value_or(0));
  return std::pair(*start, std::move(bytes));
}

/// One hunk's bytes, which are equally long on both sides.
void add_changed_strings(std::string_view left, std::string_view right, std::vector<Change>& changes) {
  for (std::size_t at = 0; (at += common_prefix_size(left.substr(at), right.substr(at))) < left.size();) {
    const auto in_string = [&](std::size_t i) { return is_printable_ascii(left[i]) || is_printable_ascii(right[i]); };
    std::size_t begin = at;
    while (begin > 0 && in_string(begin - 1)) --begin;
    while (at < left.size() && (left[at] != right[at] || in_string(at))) ++at;
    changes.push_back({.kind = Kind::text,
                       .left = std::string(left.substr(begin, at - begin)),
                       .right = std::string(right.substr(begin, at - begin))});
  }
}

std::string without_addresses(std::string_view line) {
  static const Regex address(
      R"(-?0x[\da-f]+(?=\(%rip\))|\b[\da-f]+ <[^>]*>|^\s*[\da-f]+:\s|\$?0x[\da-f]{5,}\b|\s*#.*|,\s*#?-?\d+\]?$)");
  std::string rest;
  while (const std::optional<std::string_view> found = address.find(line)) {
    rest += line.substr(0, position_in(line, *found));
    line.remove_prefix(position_in(line, *found) + found->size());
  }
  return rest += line;
}

}  // namespace

std::vector<Change> text_changes(const Difference& node) {
  // Such a line stands for others that a limit left out.
  static const Regex stand_in(R"(^.\[ (?:Too much input for diff \(SHA\d+: \w+\)|\d+ lines removed) \]$)");
  Sides<std::string> texts;
  for (const std::string_view line : split_lines(node.diff)) {
    if (line.starts_with('@') || line.starts_with('\\') || stand_in.found_in(line)) continue;
    const std::string_view text = line == "\n" ? line : line.substr(1);
    if (!line.starts_with('+')) texts.left += text;
    if (!line.starts_with('-')) texts.right += text;
  }
  // Without a change of its own, the line end that one side lacks would go unseen.
  if (texts.left == texts.right)
    return node.diff.find("\n\\") != std::string::npos ? std::vector<Change>(1) : std::vector<Change>();
  View view{.has_free_order = [&] { return has_free_line_order(node.left_title, texts.left); }};
  if (node.left_title.find("{}") == std::string::npos) view.read = read_as(language_of(node.left_title, texts.left));
  const LineDiff diff(texts.left, texts.right, 0, {});
  return line_changes({{view, texts.left}, {view, texts.right}}, diff.blocks(), Kind::text);
}

std::vector<Change> listing_changes(std::string_view diff) {
  Census census;
  for (const std::string_view line : split_lines(diff)) {
    if (const auto unchanged = line.starts_with(' ') ? parse_entry(line.substr(1)) : std::nullopt)
      census.count(unchanged->name, access_of(*unchanged), access_of(*unchanged));
  }
  std::vector<Entry> removed;
  std::multimap<std::string_view, std::pair<std::size_t, Entry>> added;
  for (const ChangedBlock& block : changed_blocks(diff)) {
    for (const std::string_view line : block.removed) {
      if (const auto entry = parse_entry(line)) removed.push_back(*entry);
    }
    for (const std::string_view line : block.added) {
      if (const auto entry = parse_entry(line)) added.emplace(entry->name, std::pair(added.size(), *entry));
    }
  }

  std::vector<Change> changes;
  std::size_t latest = 0;
  bool reordered = false;
  for (const Entry& entry : removed) {
    const auto partner = added.lower_bound(entry.name);
    if (partner == added.end() || partner->first != entry.name) {
      changes.push_back({Kind::presence, std::string(entry.name), "member", std::string(entry.name)});
      continue;
    }
    const std::size_t before = changes.size();
    census.count(entry.name, access_of(entry), access_of(partner->second.second));
    compare_entries(entry, partner->second.second, changes);
    reordered = reordered || partner->second.first < latest || changes.size() == before;
    latest = partner->second.first;
    added.erase(partner);
  }
  for (const auto& [name, entry] : added)
    changes.push_back({Kind::presence, std::string(name), "member", std::nullopt, std::string(name)});
  for (Change& change : changes) census.judge(change);
  if (reordered) changes.push_back({Kind::member_order, "", "order"});
  return changes;
}

std::vector<Change> hex_changes(std::string_view diff) {
  // More rows than this in a row are what a shift looks like.
  constexpr std::size_t longest_change = 8;
  for (const ChangedBlock& block : changed_blocks(diff)) {
    const auto same_place = [](std::string_view a, std::string_view b) {
      const auto left = parse_row(a);
      const auto right = parse_row(b);
      return left && right && left->first == right->first && left->second.size() == right->second.size();
    };
    if (block.removed.size() > longest_change || !std::ranges::equal(block.removed, block.added, same_place)) return {};
  }
  std::vector<Change> changes;
  std::string left;
  std::string right;
  for (const std::string_view line : split_lines(diff)) {
    if (line.starts_with('@')) add_changed_strings(std::exchange(left, {}), std::exchange(right, {}), changes);
    const auto row = parse_row(line.substr(1));
    if (row && (line[0] == ' ' || line[0] == '-')) left += row->second;
    if (row && (line[0] == ' ' || line[0] == '+')) right += row->second;
  }
  add_changed_strings(left, right, changes);
  return changes;
}

std::vector<Change> instruction_changes(std::string_view diff) {
  static const Regex instruction(R"(^(?:\s*[\da-f]+:)?\t(?!(?:nop|xchg   %ax,%ax|cs nop|data16|int3|\.\.\.)))");
  std::map<std::string, std::pair<std::ptrdiff_t, std::string_view>> surplus;
  const auto count = [&surplus](const std::vector<std::string_view>& lines, std::ptrdiff_t step) {
    for (const std::string_view line : lines) {
      if (!instruction.found_in(line) || line.find(": R_") != std::string_view::npos) continue;
      auto& [total, example] = surplus[without_addresses(trim_end(line))];
      total += step;
      example = trim(line);
    }
  };
  for (const ChangedBlock& block : changed_blocks(diff)) {
    count(block.removed, 1);
    count(block.added, -1);
  }
  Change change{Kind::code};
  for (const auto& [text, entry] : surplus) {
    std::optional<std::string>& side = entry.first > 0 ? change.left : change.right;
    if (entry.first != 0 && !side) side = entry.second;
  }
  // A report that is cut short can end between the removed lines and the added ones.
  return change.right ? std::vector{change} : std::vector<Change>();
}

}  // namespace diffcause
