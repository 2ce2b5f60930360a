#pragma once

#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

/// Adds the byte diff of two dumps to `node`: its rows, its notes, and a change of `kind` for what changed.
void compare_dumps(const Dump& left, const Dump& right, Kind kind, const Scope& scope, Difference& node);

}  // namespace diffcause
