#pragma once

// No byte hides: whatever a format leaves unclaimed is compared here.

#include <vector>

#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

/// The parts of `file` that lie outside all of `claims`.
std::vector<Leftover> unclaimed(const Bytes& file, const std::vector<Bytes>& claims);

/// The node `other bytes`; empty if they do not differ.
Difference compare_leftovers(std::vector<Leftover> left, std::vector<Leftover> right, const Scope& scope);

}  // namespace diffcause
