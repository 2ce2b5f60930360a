#pragma once

#include "compare/code/binary.h"
#include "io/deadline.h"

namespace diffcause {

/// Sets the `partner` of functions on both sides: by name, then by content, then by who calls them, then by their place
/// among paired neighbours. A wrong guess cannot hide a change, since every pair is compared afterwards.
void pair_functions(Binary& left, Binary& right, const Deadline& deadline);

}  // namespace diffcause
