// The thresholds here are those at which the output of `diff` is seen to change, so that hunks agree with it.

#include "diff/sure_changes.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace diffcause {
namespace {

/// How often the other side has an item.
enum class Presence : std::uint8_t { absent, rare, common };

/// The greatest power of two whose square is at most `n`, and at least 1.
std::size_t rough_square_root(std::size_t n) { return std::size_t{1} << (std::bit_width(n / 2) / 2); }

/// How many items at one end of a passage come before it is clearly new text.
template <typename Passage>
std::size_t fringe_size(const Passage& passage) {
  constexpr std::size_t convincing_streak = 3;
  constexpr std::size_t convincing_depth = 8;
  std::size_t depth = 0;
  std::size_t streak = 0;
  for (const Presence presence : passage) {
    streak = presence == Presence::absent ? streak + 1 : 0;
    if (streak == convincing_streak || (streak > 0 && depth >= convincing_depth)) break;
    ++depth;
  }
  return depth;
}

/// A passage has no rare item, and starts and ends with an absent one.
void give_up_common_items(std::span<Presence> passage) {
  if (4 * std::ranges::count(passage, Presence::common) > std::ssize(passage)) return;
  const std::size_t longest_streak = rough_square_root(passage.size() / 4);
  const std::size_t head = fringe_size(passage);
  const std::size_t tail = fringe_size(std::ranges::subrange(passage.rbegin(), passage.rend()));
  for (std::size_t begin = head; begin + tail < passage.size();) {
    std::size_t end = begin;
    while (passage[end] == Presence::common) ++end;
    if (end - begin <= longest_streak) std::ranges::fill(passage.subspan(begin, end - begin), Presence::absent);
    begin = end + 1;
  }
}

}  // namespace

std::vector<bool> mark_sure_changes(std::span<const std::uint32_t> items, std::span<const std::uint32_t> other,
                                    std::size_t vocabulary_size) {
  std::vector<std::uint32_t> copies(vocabulary_size);
  for (const std::uint32_t item : other) ++copies[item];
  const std::size_t most_copies_of_rare = 5 * rough_square_root(items.size() / 64);
  std::vector<Presence> presences(items.size());
  std::ranges::transform(items, presences.begin(), [&](std::uint32_t item) {
    if (copies[item] == 0) return Presence::absent;
    return copies[item] <= most_copies_of_rare ? Presence::rare : Presence::common;
  });

  for (auto end = presences.begin();;) {
    const auto begin = std::find(end, presences.end(), Presence::absent);
    if (begin == presences.end()) break;
    end = std::find(begin, presences.end(), Presence::rare);
    while (*std::prev(end) == Presence::common) --end;
    give_up_common_items({begin, end});
  }

  std::vector<bool> marks(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) marks[i] = presences[i] == Presence::absent;
  return marks;
}

}  // namespace diffcause
