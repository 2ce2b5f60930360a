#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "compare/member_queue.h"
#include "compare/scope.h"

namespace diffcause {

/// A member and its place in its container.
struct Placed {
  std::size_t index = 0;
  Member member;
};

/// Reads the members of two containers in step, and pairs them by name as they come. Repeated names pair in order.
/// One whose partner has not come yet waits, under the memory budget if it has to wait long.
class Pairing {
 public:
  Pairing(Description& left, Description& right, Workspace& workspace);

  /// Nothing once both containers are read to their end.
  std::optional<Sides<Placed>> next();

  /// For a comparison that stops early.
  void forget_what_lies_ahead();

  /// Takes those that found no partner, in their order.
  Sides<std::vector<Placed>> take_unpaired();

  [[nodiscard]] Sides<std::size_t> counts() const { return {left_.count, right_.count}; }

 private:
  struct Side {
    /// A waiting member, and how much had been read when it came.
    struct Arrival {
      std::size_t index;
      std::uint64_t bytes_read;
    };

    /// Counts the next member of this side.
    Placed place(Member&& member, Workspace& workspace);
    std::optional<Placed> take_waiting(const std::string& key);
    void wait(Placed placed, const Side& other, Workspace& workspace);
    /// The same bytes, if a waiting member has them set aside.
    [[nodiscard]] std::optional<Bytes> copy_of(const Bytes& bytes) const;

    MemberQueue members;
    std::size_t count = 0;
    std::uint64_t bytes_read = 0;
    std::map<std::size_t, Member> waiting;  ///< by index
    std::multimap<std::string, std::size_t> waiting_names;
    std::deque<Arrival> in_chunks;  ///< those that may still be slices of a decompressor's output
    std::unordered_map<std::size_t, std::size_t> set_aside;  ///< the indices of the others, by a hash of their bytes
  };

  Side left_;
  Side right_;
  Workspace& workspace_;
};

}  // namespace diffcause
