#pragma once

#include <string>
#include <string_view>

#include "io/deadline.h"

namespace diffcause {

/// The hunks that `diff -a -U CONTEXT` prints, without the two lines of file names; empty if the texts are equal.
/// `\ No newline at end of file` follows a last line only if one side ends in a newline and the other does not.
std::string unified_diff(std::string_view left, std::string_view right, std::size_t context,
                         const Deadline& deadline = {});

}  // namespace diffcause
