#pragma once

// Two streamed containers are read in step, each by a thread of its own if one is free. They take short turns,
// also within a large member. So neither decompressor stands still for long, whichever thread runs it.

#include <cstdint>
#include <deque>
#include <exception>
#include <optional>

#include "formats/format.h"

namespace diffcause {

/// The members of one container, in their order.
class MemberQueue {
 public:
  explicit MemberQueue(Description& source) : source_(source) {}

  /// Nothing at the end. Throws what reading the member threw. Meanwhile `other` reads ahead.
  std::optional<Member> pop(MemberQueue& other);

  /// The next member, if it has been read already.
  [[nodiscard]] const Member* peek() const {
    return !fetched_.empty() && fetched_.front().member ? &*fetched_.front().member : nullptr;
  }
  [[nodiscard]] bool has_ended() const { return is_exhausted_ && fetched_.empty(); }
  /// Whether its members may be slices of a decompressor's output.
  [[nodiscard]] bool is_streamed() const { return static_cast<bool>(source_.next_member); }

  /// Takes back from the description what was only met by reading ahead.
  void forget_what_lies_ahead();

 private:
  /// A member, or else the end or a failure; and how much the description held before.
  struct Fetched {
    std::optional<Member> member;
    std::size_t views_before = 0;
    std::size_t leftovers_before = 0;
    std::size_t damage_before = 0;
  };

  /// Tells whether a member, or the end, has come. If not, a part of a large one was read.
  bool fetch();
  /// Fetches a run, or less once it holds enough.
  void take_turn();

  Description& source_;
  std::deque<Fetched> fetched_;
  std::uint64_t fetched_bytes_ = 0;
  std::size_t next_index_ = 0;
  bool is_exhausted_ = false;
  std::exception_ptr failure_;
};

}  // namespace diffcause
