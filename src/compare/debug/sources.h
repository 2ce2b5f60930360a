#pragma once

#include "compare/descriptions.h"
#include "formats/code/program.h"

namespace diffcause {

/// Gives two ELF programs the names that their debug files hold, and source lines from there or from their own DWARF.
void add_sources(const Described& left, const Described& right, const Scope& scope,
                 const Sides<ProgramDetails*>& details);

}  // namespace diffcause
