#pragma once

#include <functional>

#include "compare/code/binary.h"
#include "io/deadline.h"

namespace diffcause {

/// Cuts the code at its symbols and unwind entries. What lies between those becomes open-ended functions.
void outline_functions(Binary& binary);

/// Scans the functions that are `wanted`, cuts the open-ended ones wherever other code leads into them, and drops their
/// padding.
void scan_functions(Binary& binary, const std::function<bool(const Function&)>& wanted, const Deadline& deadline);

/// The function at `address`, of which there must be one. It is scanned first if need be.
const Function& scanned_function_at(Binary& binary, std::uint64_t address);

}  // namespace diffcause
