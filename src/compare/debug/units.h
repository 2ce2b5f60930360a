#pragma once

#include "compare/scope.h"
#include "formats/dwarf/session.h"
#include "model/difference.h"

namespace diffcause {

/// Adds to `node` what differs in how the units were built, and then a child for each unit that differs otherwise.
/// Throws BadInput if the units cannot even be listed.
void compare_units(dwarf::Session& left, dwarf::Session& right, const Scope& scope, Difference& node);

}  // namespace diffcause
