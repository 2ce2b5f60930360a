#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/deadline.h"

namespace diffcause {

/// For each item of each side, whether it is removed or added. The other items pair off in order.
struct ChangeMarks {
  std::vector<bool> left;
  std::vector<bool> right;
};

/// After how many edits from each corner a search gives up on the very fewest. The work grows with its square.
enum class Patience : std::uint16_t { little = 192, much = 2048 };

/// Marks as few items as a budget of work, linear in the input, can find.
ChangeMarks search_edits(std::span<const std::uint32_t> left, std::span<const std::uint32_t> right,
                         const Deadline& deadline, Patience patience);

}  // namespace diffcause
