#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "diff/edit.h"
#include "diff/edit_search.h"
#include "io/deadline.h"

namespace diffcause {

/// The edits that turn `left` into `right`. They are always correct; they are also few, unless that would take more
/// than a budget of work that grows in proportion to the input.
std::vector<Edit> diff_sequences(std::span<const std::string_view> left, std::span<const std::string_view> right,
                                 const Deadline& deadline = {}, Patience patience = Patience::much);

}  // namespace diffcause
