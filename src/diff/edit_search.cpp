// The search is that of E. Myers, "An O(ND) Difference Algorithm and Its Variations" (1986), section 4b: paths grow
// from both corners of a box, one edit per round, and the point where they meet splits the box in two.
//
// That is quadratic in the number of edits. So if the first search takes too many rounds, the input is cut at anchors;
// and any later search that does so splits at the furthest point that it reached.

#include "diff/edit_search.h"

#include <algorithm>
#include <optional>

#include "diff/anchors.h"
#include "diff/edit.h"

namespace diffcause {
namespace {

using Items = std::span<const std::uint32_t>;
using Index = std::ptrdiff_t;

constexpr Index hasty_rounds = 24;
constexpr Index base_budget = 24'000'000;
constexpr Index budget_per_item = 8;

/// Identifies each position by its item if that is unique, and otherwise by the items that start there.
std::vector<Sample> sample_items(Items items, const std::vector<std::uint32_t>& occurrences) {
  constexpr std::size_t phrase_size = 12;
  std::vector<Sample> samples(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::size_t size = occurrences[items[i]] <= 2 ? 1 : std::min(phrase_size, items.size() - i);
    std::uint64_t hash = size;
    for (const std::uint32_t item : items.subspan(i, size)) hash = (hash + item) * 0xff51afd7ed558ccd + (hash >> 29);
    samples[i] = {hash, i};
  }
  return samples;
}

std::vector<Point> find_anchors(Items left, Items right) {
  std::vector<std::uint32_t> occurrences(std::size_t{std::max(std::ranges::max(left), std::ranges::max(right))} + 1);
  for (const std::uint32_t item : left) ++occurrences[item];
  for (const std::uint32_t item : right) ++occurrences[item];
  return longest_chain(unique_matches(sample_items(left, occurrences), sample_items(right, occurrences)));
}

/// The paths from one corner of a box. Diagonal k holds the points with x - y = k, both counted from that corner.
template <bool FromEnd>
class Frontier {
 public:
  explicit Frontier(Index most_rounds) : middle_(most_rounds + 2), reach_(2 * middle_ + 1) {}

  void start(Items left, Items right) {
    left_ = left;
    right_ = right;
    low_ = high_ = 0;
    reach(0) = 0;
  }

  /// Lets every path take one more edit, then all the equal items that follow. Returns the work done.
  Index advance() {
    const Index width = std::ssize(left_);
    const Index height = std::ssize(right_);
    reach(low_ - 2) = reach(high_ + 2) = -1;
    low_ += low_ > -height ? -1 : 1;
    high_ += high_ < width ? 1 : -1;
    Index work = 0;
    for (Index k = low_; k <= high_; k += 2) {
      const Index first = std::max(reach(k - 1) + 1, reach(k + 1));
      const Index edge = std::min(width, height + k);
      Index x = first;
      while (x < edge && item(left_, x) == item(right_, x - k)) ++x;
      reach(k) = std::min(x, edge);
      work += 1 + x - first;
    }
    return work;
  }

  /// Where a path has run into one of `other`. Of several, the one that removes most before it adds.
  [[nodiscard]] std::optional<Point> meeting(const Frontier<!FromEnd>& other) const {
    const Index skew = std::ssize(left_) - std::ssize(right_);
    const Index low = std::max(low_, skew - other.high_);
    const Index high = std::min(high_, skew - other.low_);
    for (Index n = 0; low + n <= high; n += 2) {
      const Index k = FromEnd ? low + n : high - n;
      if (reach(k) + other.reach(skew - k) >= std::ssize(left_)) return point(k);
    }
    return std::nullopt;
  }

  /// The point that has most items behind it, and their number.
  [[nodiscard]] std::pair<Point, Index> furthest() const {
    const auto progress = [&](Index k) { return 2 * reach(k) - k; };
    Index best = low_;
    for (Index k = low_; k <= high_; k += 2) {
      if (std::pair(progress(k), -std::abs(k)) > std::pair(progress(best), -std::abs(best))) best = k;
    }
    return {point(best), progress(best)};
  }

 private:
  friend class Frontier<!FromEnd>;

  static std::uint32_t item(Items items, Index index) {
    return items[static_cast<std::size_t>(FromEnd ? std::ssize(items) - 1 - index : index)];
  }
  Index& reach(Index k) { return reach_[static_cast<std::size_t>(middle_ + k)]; }
  [[nodiscard]] Index reach(Index k) const { return reach_[static_cast<std::size_t>(middle_ + k)]; }
  [[nodiscard]] Point point(Index k) const {
    const auto x = static_cast<std::size_t>(reach(k));
    const auto y = static_cast<std::size_t>(reach(k) - k);
    return FromEnd ? Point{left_.size() - x, right_.size() - y} : Point{x, y};
  }

  Items left_;
  Items right_;
  Index low_ = 0;
  Index high_ = 0;
  Index middle_;
  std::vector<Index> reach_;
};

class Search {
 public:
  Search(Items left, Items right, const Deadline& deadline, Patience patience)
      : left_(left),
        right_(right),
        deadline_(deadline),
        thorough_rounds_(std::clamp(std::ssize(left) + std::ssize(right), hasty_rounds, static_cast<Index>(patience))),
        budget_(base_budget + budget_per_item * (std::ssize(left) + std::ssize(right))),
        marks_{std::vector<bool>(left.size()), std::vector<bool>(right.size())} {}

  ChangeMarks run() && {
    add_box({0, 0}, {left_.size(), right_.size()});
    for (bool first = true; !boxes_.empty(); first = false) {
      deadline_.check();
      const Edit box = boxes_.back();
      boxes_.pop_back();
      const Items left = left_.subspan(box.left.begin, box.left.size());
      const Items right = right_.subspan(box.right.begin, box.right.size());
      std::vector<Point> cuts;
      if (const auto middle = find_middle(left, right)) {
        cuts = {*middle};
      } else if (first) {
        cuts = find_anchors(left, right);
      }
      if (cuts.empty()) cuts = {furthest_point()};
      cut_box(box, cuts);
    }
    return std::move(marks_);
  }

 private:
  /// Queues a box without its equal ends, unless one side is then empty.
  void add_box(Point from, Point to) {
    while (from.left < to.left && from.right < to.right && left_[from.left] == right_[from.right]) {
      from = {from.left + 1, from.right + 1};
    }
    while (from.left < to.left && from.right < to.right && left_[to.left - 1] == right_[to.right - 1]) {
      to = {to.left - 1, to.right - 1};
    }
    if (from.left < to.left && from.right < to.right) {
      boxes_.push_back({{from.left, to.left}, {from.right, to.right}});
      return;
    }
    for (std::size_t i = from.left; i < to.left; ++i) marks_.left[i] = true;
    for (std::size_t i = from.right; i < to.right; ++i) marks_.right[i] = true;
  }

  void cut_box(const Edit& box, const std::vector<Point>& cuts) {
    Point from{box.left.begin, box.right.begin};
    for (const Point& cut : cuts) {
      const Point to{box.left.begin + cut.left, box.right.begin + cut.right};
      add_box(from, to);
      from = to;
    }
    add_box(from, {box.left.end, box.right.end});
  }

  std::optional<Point> find_middle(Items left, Items right) {
    forward_.start(left, right);
    backward_.start(left, right);
    const bool odd = (left.size() + right.size()) % 2 == 1;
    for (Index round = 0; round < (budget_ > 0 ? thorough_rounds_ : hasty_rounds); ++round) {
      budget_ -= forward_.advance();
      if (const auto point = odd ? forward_.meeting(backward_) : std::nullopt) return point;
      budget_ -= backward_.advance();
      if (const auto point = odd ? std::nullopt : backward_.meeting(forward_)) return point;
    }
    return std::nullopt;
  }

  [[nodiscard]] Point furthest_point() const {
    const auto [ahead, progress_ahead] = forward_.furthest();
    const auto [behind, progress_behind] = backward_.furthest();
    return progress_ahead >= progress_behind ? ahead : behind;
  }

  Items left_;
  Items right_;
  Deadline deadline_;
  Index thorough_rounds_;
  Index budget_;
  ChangeMarks marks_;
  std::vector<Edit> boxes_;
  Frontier<false> forward_{thorough_rounds_};
  Frontier<true> backward_{thorough_rounds_};
};

}  // namespace

ChangeMarks search_edits(Items left, Items right, const Deadline& deadline, Patience patience) {
  return Search(left, right, deadline, patience).run();
}

}  // namespace diffcause
