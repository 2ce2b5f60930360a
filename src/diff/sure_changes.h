#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace diffcause {

/// Marks the items that count as changed without a search: those that `other` lacks, and common ones, such as blank
/// lines, deep inside a passage of those. Pairing these would only chop a rewritten passage into pieces.
/// Items are numbers below `vocabulary_size`.
std::vector<bool> mark_sure_changes(std::span<const std::uint32_t> items, std::span<const std::uint32_t> other,
                                    std::size_t vocabulary_size);

}  // namespace diffcause
