// Which line became which?
//
// Noise rewrites lines or shuffles them, but leaves their number. So texts of equal length are paired without a diff,
// whose choices depend on which side is the left one and on the lines of context. Otherwise something was added or
// removed whatever the pairing, and the diff gives the pairs that a reader expects.

#include "compare/lines.h"

#include <algorithm>
#include <unordered_map>

#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

// In a block that grew or shrank, each line is held against this many on the other side.
constexpr std::size_t most_partners = 32;

struct Line {
  std::string_view text;
  std::size_t index = 0;
};

using LinePair = Sides<std::optional<Line>>;

struct PairedLines {
  std::vector<LinePair> edited;
  std::optional<LinePair> first_moved;
};

bool look_alike(std::string_view left, std::string_view right) {
  return 3 * (common_prefix_size(left, right) + common_suffix_size(left, right)) >= std::max(left.size(), right.size());
}

void pair_block(const LineBlock& block, std::vector<LinePair>& pairs) {
  const auto added = [&block](std::size_t i) { return Line{block.added[i], block.first_added + i}; };
  std::size_t next = 0;
  for (std::size_t i = 0; i < block.removed.size(); ++i) {
    const Line line{block.removed[i], block.first_removed + i};
    const std::size_t last = std::min(next + most_partners, block.added.size());
    std::size_t partner = next;
    while (block.removed.size() != block.added.size() && partner < last && !look_alike(line.text, block.added[partner]))
      ++partner;
    if (partner == last) {
      pairs.push_back({line, std::nullopt});
      continue;
    }
    for (; next < partner; ++next) pairs.push_back({std::nullopt, added(next)});
    pairs.push_back({line, added(next++)});
  }
  for (; next < block.added.size(); ++next) pairs.push_back({std::nullopt, added(next)});
}

/// The lines that differ from those at the same place on the other side.
std::vector<LinePair> pair_in_place(std::string_view left, std::string_view right) {
  std::vector<LinePair> pairs;
  const auto take_line = [](std::string_view& text) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
    text.remove_prefix(line.size());
    return line;
  };
  for (std::size_t index = 0; !left.empty() || !right.empty(); ++index) {
    const LinePair pair{Line{take_line(left), index}, Line{take_line(right), index}};
    if (pair.left->text != pair.right->text) pairs.push_back(pair);
  }
  return pairs;
}

bool differ_in_digits_only(const LinePair& pair) {
  return std::ranges::equal(pair.left->text, pair.right->text,
                            [](char a, char b) { return a == b || (is_digit(a) && is_digit(b)); });
}

/// Sets aside the lines that stand elsewhere on the other side, and pairs the rest in order.
PairedLines without_moved_lines(std::vector<LinePair> in_place) {
  std::unordered_map<std::string_view, std::ptrdiff_t> surplus;
  for (const auto& [left, right] : in_place) {
    ++surplus[left->text];
    --surplus[right->text];
  }
  Sides<std::vector<Line>> rest;
  for (const auto& [left, right] : in_place) {
    if (std::ptrdiff_t& count = surplus[left->text]; count > 0) {
      --count;
      rest.left.push_back(*left);
    }
    if (std::ptrdiff_t& count = surplus[right->text]; count < 0) {
      ++count;
      rest.right.push_back(*right);
    }
  }
  // In a list of times, a line can turn into one that stands elsewhere by mere chance.
  if (rest.left.size() == in_place.size() ||
      (!rest.left.empty() && std::ranges::all_of(in_place, differ_in_digits_only)))
    return {std::move(in_place)};
  PairedLines paired{.first_moved = in_place.front()};
  for (std::size_t i = 0; i < rest.left.size(); ++i) paired.edited.push_back({rest.left[i], rest.right[i]});
  return paired;
}

PairedLines pair_lines(const Sides<ViewText>& sides, const std::vector<LineBlock>& blocks) {
  std::ptrdiff_t growth = 0;
  for (const LineBlock& block : blocks) growth += std::ssize(block.added) - std::ssize(block.removed);
  if (growth == 0) return without_moved_lines(pair_in_place(sides.left.text, sides.right.text));
  PairedLines paired;
  for (const LineBlock& block : blocks) pair_block(block, paired.edited);
  return paired;
}

Change change_of(const LinePair& pair, Kind kind) {
  Change change{kind};
  if (pair.left) change.left = pair.left->text;
  if (pair.right) change.right = pair.right->text;
  if (pair.left) change.sites.left = {Site::Unit::line, pair.left->index + 1};
  if (pair.right) change.sites.right = {Site::Unit::line, pair.right->index + 1};
  return change;
}

/// Asks a view about its side of each pair.
void add_readings(const ViewText& side, std::optional<Line> LinePair::* line, Site Sides<Site>::* site,
                  const std::vector<LinePair>& pairs, std::vector<Change>& changes) {
  std::vector<Range> ranges;
  for (const LinePair& pair : pairs) {
    if (!(pair.*line)) continue;
    const std::size_t begin = position_in(side.text, (pair.*line)->text);
    ranges.push_back({begin, begin + (pair.*line)->text.size()});
  }
  std::vector<Reading> readings = side.view.readings(side.text, ranges);
  auto reading = readings.begin();
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].*line) (changes[i].sites.*site).reading = std::move(*reading++);
  }
}

bool has_free_order(const ViewText& side) { return side.view.has_free_order && side.view.has_free_order(); }

}  // namespace

std::vector<Change> line_changes(const Sides<ViewText>& sides, const std::vector<LineBlock>& blocks, Kind kind) {
  if (kind == Kind::echo || blocks.empty()) return {};
  if (kind != Kind::text && kind != Kind::path_list) {
    std::vector<LinePair> first;
    pair_block(blocks.front(), first);
    return {change_of(first.front(), kind)};
  }

  const PairedLines paired = pair_lines(sides, blocks);
  std::vector<Change> changes;
  // Paths that come and go are accounted for where their members do.
  if (kind == Kind::text) {
    for (const LinePair& pair : paired.edited) changes.push_back(change_of(pair, kind));
    add_readings(sides.left, &LinePair::left, &Sides<Site>::left, paired.edited, changes);
    add_readings(sides.right, &LinePair::right, &Sides<Site>::right, paired.edited, changes);
  }
  if (paired.first_moved) {
    const bool is_free = kind == Kind::path_list || (has_free_order(sides.left) && has_free_order(sides.right));
    changes.push_back(change_of(*paired.first_moved, is_free ? Kind::content_order : Kind::significant_order));
  }
  return changes;
}

}  // namespace diffcause
