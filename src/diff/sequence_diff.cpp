#include "diff/sequence_diff.h"

#include <xxhash.h>

#include <algorithm>
#include <optional>

#include "diff/numbering.h"
#include "diff/sure_changes.h"

namespace diffcause {
namespace {

using Numbers = std::vector<std::uint32_t>;

/// Gives equal items equal numbers, which are quicker to compare.
class Vocabulary {
 public:
  explicit Vocabulary(std::size_t likely_items) : numbering_(likely_items) {}

  Numbers number(std::span<const std::string_view> items, const Deadline& deadline) {
    constexpr std::size_t items_between_checks = 65536;
    Numbers numbers;
    numbers.reserve(items.size());
    std::uint32_t next = 0;
    for (const std::string_view item : items) {
      if (numbers.size() % items_between_checks == 0) deadline.check();
      // Items mostly come in the order in which they were first seen, which saves the look-up.
      if (next >= words_.size() || words_[next] != item) {
        next = numbering_.add(XXH3_64bits(item.data(), item.size()), [&](std::size_t n) { return words_[n] == item; });
        if (next == words_.size()) words_.push_back(item);
      }
      numbers.push_back(next++);
    }
    return numbers;
  }

  [[nodiscard]] std::size_t size() const { return words_.size(); }

 private:
  Numbering numbering_;
  std::vector<std::string_view> words_;
};

Numbers unmarked_items(const Numbers& items, const std::vector<bool>& marks) {
  Numbers rest;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!marks[i]) rest.push_back(items[i]);
  }
  return rest;
}

void add_marks(std::vector<bool>& marks, const std::vector<bool>& marks_of_rest) {
  std::size_t next = 0;
  for (auto&& mark : marks) {
    if (!mark) mark = marks_of_rest[next++];
  }
}

std::size_t end_of_run(const std::vector<bool>& marks, std::size_t index) {
  while (index < marks.size() && marks[index]) ++index;
  return index;
}

/// Element n tells whether a change follows the first n unchanged items.
std::vector<bool> gaps_with_changes(const std::vector<bool>& marks) {
  std::vector<bool> gaps(1);
  for (const bool mark : marks) {
    if (mark) {
      gaps.back() = true;
    } else {
      gaps.push_back(false);
    }
  }
  return gaps;
}

/// A run of changed items. Among repeated items it can stand in several places and mean the same.
class Run {
 public:
  Run(const Numbers& items, std::vector<bool>& marks) : items_(items), marks_(marks) {}

  bool go_to_next() {
    for (begin_ = end_; begin_ < marks_.size() && !marks_[begin_]; ++begin_) ++gap_;
    end_ = end_of_run(marks_, begin_);
    return begin_ < end_;
  }

  /// These two move by one item if they can, and absorb a run that they then touch.
  bool slide_up() {
    if (begin_ == 0 || items_[begin_ - 1] != items_[end_ - 1]) return false;
    marks_[--begin_] = true;
    marks_[--end_] = false;
    --gap_;
    while (begin_ > 0 && marks_[begin_ - 1]) --begin_;
    return true;
  }
  bool slide_down() {
    if (end_ == items_.size() || items_[begin_] != items_[end_]) return false;
    marks_[begin_++] = false;
    marks_[end_] = true;
    ++gap_;
    end_ = end_of_run(marks_, end_);
    return true;
  }

  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  /// How many unchanged items come before.
  [[nodiscard]] std::size_t gap() const { return gap_; }

 private:
  const Numbers& items_;
  std::vector<bool>& marks_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t gap_ = 0;
};

/// Joins the runs that can be joined. Each then goes to the last place where it faces a change on the other side, or
/// else as far down as it can: that is where readers of `diff` are used to finding it.
void settle_runs(const Numbers& items, std::vector<bool>& marks, const std::vector<bool>& other_marks) {
  const std::vector<bool> faces_change = gaps_with_changes(other_marks);
  for (Run run(items, marks); run.go_to_next();) {
    std::optional<std::size_t> facing_gap;
    for (std::size_t size = 0; size != run.size();) {
      size = run.size();
      while (run.slide_up()) {
      }
      facing_gap.reset();
      do {
        if (faces_change[run.gap()]) facing_gap = run.gap();
      } while (run.slide_down());
    }
    while (facing_gap && run.gap() > *facing_gap && run.slide_up()) {
    }
  }
}

std::vector<Edit> edits_of(const ChangeMarks& marks) {
  std::vector<Edit> edits;
  for (std::size_t left = 0, right = 0; left < marks.left.size() || right < marks.right.size();) {
    const Edit edit{{left, end_of_run(marks.left, left)}, {right, end_of_run(marks.right, right)}};
    if (!edit.left.empty() || !edit.right.empty()) edits.push_back(edit);
    left = edit.left.end + 1;
    right = edit.right.end + 1;
  }
  return edits;
}

}  // namespace

std::vector<Edit> diff_sequences(std::span<const std::string_view> left, std::span<const std::string_view> right,
                                 const Deadline& deadline, Patience patience) {
  // Most items are on both sides, and in the longest texts most lines repeat.
  constexpr std::size_t most_reserved = 100'000;
  Vocabulary vocabulary(std::min(std::max(left.size(), right.size()), most_reserved));
  const Numbers left_items = vocabulary.number(left, deadline);
  const Numbers right_items = vocabulary.number(right, deadline);

  ChangeMarks marks{mark_sure_changes(left_items, right_items, vocabulary.size()),
                    mark_sure_changes(right_items, left_items, vocabulary.size())};
  const ChangeMarks rest = search_edits(unmarked_items(left_items, marks.left),
                                        unmarked_items(right_items, marks.right), deadline, patience);
  add_marks(marks.left, rest.left);
  add_marks(marks.right, rest.right);

  settle_runs(left_items, marks.left, marks.right);
  settle_runs(right_items, marks.right, marks.left);
  return edits_of(marks);
}

}  // namespace diffcause
