// A box is a range of each side that is still to be aligned. It loses its equal ends, is cut at anchors, and the pieces
// are treated likewise, with denser samples. A box without anchors is compared in place, around at most one shift.
// Anchors only choose the cuts and every byte is compared, so a false anchor cannot hide a difference.

#include "diff/byte_diff.h"

#include <algorithm>
#include <span>

#include "diff/byte_scan.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr int most_levels = 3;
constexpr std::size_t most_samples = 128 * kibibyte;
constexpr std::size_t most_edits = 512 * kibibyte;
constexpr std::size_t shortest_move = 64;
/// Fewer equal bytes than this between two changes are taken for chance.
constexpr std::size_t shortest_equal_run = 4;
/// A shift must save more differing bytes than this.
constexpr std::size_t price_of_shift = 20;

/// Negative shifts wrap around, which does no harm to sums and to tests for equality.
std::size_t shift_at(Point point) { return point.right - point.left; }

/// Joins the last of `edits` and `edit` if fewer than `distance` bytes part them.
void append(std::vector<Edit>& edits, const Edit& edit, std::size_t distance) {
  if (edits.empty() || edit.left.begin - edits.back().left.end >= distance) {
    edits.push_back(edit);
  } else {
    edits.back().left.end = edit.left.end;
    edits.back().right.end = edit.right.end;
  }
}

class Aligner {
 public:
  Aligner(const Bytes& left, const Bytes& right, const Deadline& deadline)
      : left_(left), right_(right), deadline_(deadline), left_sweeper_(left), right_sweeper_(right) {}

  ByteDiff run() && {
    align({{0, left_.size()}, {0, right_.size()}}, 0);
    // Joining an insertion to its neighbour can leave equal bytes at an end.
    restart_sweep({0, 0});
    for (Edit& edit : edits_) {
      sweep({edit.left.begin, edit.right.begin});
      edit = without_equal_ends(left_, right_, edit, deadline_);
    }
    std::erase_if(edits_, [](const Edit& edit) { return edit.left.empty() && edit.right.empty(); });
    std::vector<Edit> moves = find_moves();
    return {std::move(edits_), std::move(moves)};
  }

 private:
  void align(Edit box, int level) {
    box = without_equal_ends(left_, right_, box, deadline_);
    if (box.left.empty() && box.right.empty()) return;
    const bool worth_cutting =
        level < most_levels && std::min(box.left.size(), box.right.size()) > price_of_shift && !differs_little(box);
    if (!worth_cutting || !cut_at_anchors(box, level)) compare_around_one_shift(box);
  }

  bool differs_little(const Edit& box) {
    if (box.left.size() != box.right.size()) return false;
    std::size_t allowance = price_of_shift + std::min(box.left.size() / 256, 4 * kibibyte);
    return for_each_changed_run(box, [&](const Edit& run) {
      allowance -= std::min(allowance, run.left.size());
      return allowance > 0;
    });
  }

  bool cut_at_anchors(const Edit& box, int level) {
    const std::size_t size = std::max(box.left.size(), box.right.size());
    const std::size_t spacing = std::max(size / most_samples, std::clamp<std::size_t>(size / 128, 2, 32));
    std::vector<Point> matches = unique_matches(sample_bytes(left_, box.left, spacing, deadline_),
                                                sample_bytes(right_, box.right, spacing, deadline_));
    const std::vector<Point> chain = longest_chain(matches);
    if (level == 0) matches_ = std::move(matches);

    Point from{box.left.begin, box.right.begin};
    restart_sweep(from);
    bool was_cut = false;
    for (auto first = chain.begin(); first != chain.end();) {
      const auto last = std::find_if(first, chain.end(), [&](Point p) { return shift_at(p) != shift_at(*first); });
      const std::span<const Point> anchors(first, last);
      first = last;
      if (!is_worth_following(anchors, shift_at(from), box)) continue;
      was_cut = true;
      for (const Point& to : anchors) {
        align({{from.left, to.left}, {from.right, to.right}}, level + 1);
        sweep(to);
        from = to;
      }
    }
    if (was_cut) align({{from.left, box.left.end}, {from.right, box.right.end}}, level + 1);
    return was_cut;
  }

  /// Whether anchors that share a shift explain the bytes around them clearly better than the shift so far.
  [[nodiscard]] bool is_worth_following(std::span<const Point> anchors, std::size_t shift, const Edit& box) const {
    constexpr std::size_t margin = 32;
    constexpr std::size_t beyond_doubt = 4 * kibibyte;
    const std::size_t new_shift = shift_at(anchors.front());
    if (new_shift == shift || new_shift == shift_at({box.left.end, box.right.end})) return true;
    const Range around{std::max(anchors.front().left, box.left.begin + margin) - margin,
                       std::min(anchors.back().left + sample_size + margin, box.left.end)};
    return around.size() > beyond_doubt || count_equal(around, new_shift) > count_equal(around, shift) + price_of_shift;
  }

  [[nodiscard]] std::size_t count_equal(Range range, std::size_t shift) const {
    std::size_t count = 0;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (i + shift < right_.size() && left_.view()[i] == right_.view()[i + shift]) ++count;
    }
    return count;
  }

  void compare_around_one_shift(const Edit& box) {
    const std::size_t paired = std::min(box.left.size(), box.right.size());
    const std::size_t before = box.left.size() == box.right.size() ? paired : best_place_for_shift(box, paired);
    const Edit shift{{box.left.begin + before, box.left.end - (paired - before)},
                     {box.right.begin + before, box.right.end - (paired - before)}};
    const auto add_run = [&](const Edit& run) {
      add(run);
      return true;
    };
    for_each_changed_run({{box.left.begin, shift.left.begin}, {box.right.begin, shift.right.begin}}, add_run);
    if (shift.left.size() != shift.right.size()) add(shift);
    for_each_changed_run({{shift.left.end, box.left.end}, {shift.right.end, box.right.end}}, add_run);
  }

  /// How many bytes to pair from the start of `box`, the rest being paired from its end, so that most are equal.
  [[nodiscard]] std::size_t best_place_for_shift(const Edit& box, std::size_t paired) const {
    std::size_t best = 0;
    std::ptrdiff_t lead_over_best = 0;
    for (std::size_t start = 0; start < paired; start += mebibyte) {
      deadline_.check();
      const std::size_t size = std::min(mebibyte, paired - start);
      const Bytes early_left = left_.slice(box.left.begin + start, size);
      const Bytes early_right = right_.slice(box.right.begin + start, size);
      const Bytes late_left = left_.slice(box.left.end - paired + start, size);
      const Bytes late_right = right_.slice(box.right.end - paired + start, size);
      for (std::size_t i = 0; i < size; ++i) {
        lead_over_best += static_cast<int>(early_left.view()[i] == early_right.view()[i]) -
                          static_cast<int>(late_left.view()[i] == late_right.view()[i]);
        if (lead_over_best > 0) {
          best = start + i + 1;
          lead_over_best = 0;
        }
      }
      if (size < mebibyte) break;
      for (const Bytes& window : {early_left, early_right, late_left, late_right}) window.release();
    }
    return best;
  }

  /// Visits the runs of differing bytes in a box with sides of one size, until `visit` returns false.
  template <typename Visit>
  bool for_each_changed_run(const Edit& box, Visit visit) {
    restart_sweep({box.left.begin, box.right.begin});
    for (std::size_t start = 0; start < box.left.size(); start += mebibyte) {
      const Point origin{box.left.begin + start, box.right.begin + start};
      sweep(origin);
      const std::string_view left = view_of(left_, box.left).substr(start, mebibyte);
      const std::string_view right = view_of(right_, box.right).substr(start, mebibyte);
      for (std::size_t end = 0;;) {
        const std::size_t begin = end + common_prefix_size(left.substr(end), right.substr(end));
        if (begin == left.size()) break;
        for (end = begin; end < left.size() && left[end] != right[end];) ++end;
        if (!visit(Edit{{origin.left + begin, origin.left + end}, {origin.right + begin, origin.right + end}})) {
          return false;
        }
      }
    }
    return true;
  }

  /// Keeps the list within `most_edits` by joining ever more distant neighbours.
  void add(const Edit& edit) {
    append(edits_, edit, joining_distance_);
    while (edits_.size() > most_edits) {
      joining_distance_ *= 2;
      std::vector<Edit> joined;
      for (const Edit& old : edits_) append(joined, old, joining_distance_);
      edits_ = std::move(joined);
    }
  }

  /// Grows the matches that lie in removed bytes on the left and in added bytes on the right.
  std::vector<Edit> find_moves() {
    std::vector<Edit> moves;
    std::size_t done = 0;
    restart_sweep({0, 0});
    for (const Point& match : matches_) {
      if (match.left < done) continue;
      Range from = changed_range_at(match.left, &Edit::left);
      const Range to = changed_range_at(match.right, &Edit::right);
      if (from.size() < shortest_move || to.size() < shortest_move) continue;
      from.begin = std::max(from.begin, done);
      const std::size_t before =
          common_suffix_size(view_of(left_, {from.begin, match.left}), view_of(right_, {to.begin, match.right}));
      const Edit rest = without_equal_ends(left_, right_, {{match.left, from.end}, {match.right, to.end}}, deadline_);
      const Edit move{{match.left - before, rest.left.begin}, {match.right - before, rest.right.begin}};
      if (move.left.size() >= shortest_move) moves.push_back(move);
      done = move.left.end;
      sweep({done, 0});
    }
    return moves;
  }

  /// The range of an edit that holds `position` on one side, or an empty one.
  [[nodiscard]] Range changed_range_at(std::size_t position, Range Edit::* side) const {
    const auto edit = std::ranges::partition_point(edits_, [&](const Edit& e) { return (e.*side).end <= position; });
    return edit != edits_.end() && ((*edit).*side).begin <= position ? (*edit).*side : Range{};
  }

  void sweep(Point point) {
    if (left_sweeper_.reach(point.left)) deadline_.check();
    right_sweeper_.reach(point.right);
  }

  void restart_sweep(Point point) {
    left_sweeper_.go_back_to(point.left);
    right_sweeper_.go_back_to(point.right);
  }

  Bytes left_;
  Bytes right_;
  Deadline deadline_;
  Sweeper left_sweeper_;
  Sweeper right_sweeper_;
  std::vector<Edit> edits_;
  std::vector<Point> matches_;
  std::size_t joining_distance_ = shortest_equal_run;
};

}  // namespace

ByteDiff diff_bytes(const Bytes& left, const Bytes& right, const Deadline& deadline) {
  return Aligner(left, right, deadline).run();
}

}  // namespace diffcause
