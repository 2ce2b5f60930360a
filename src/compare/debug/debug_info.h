#pragma once

#include "compare/descriptions.h"

namespace diffcause {

/// Compares the DWARF of two ELF files unit by unit, and removes from both descriptions the dumps that this replaces.
/// Empty for any other files.
Difference compare_debug_info(const Described& left, const Described& right, const Scope& scope);

}  // namespace diffcause
