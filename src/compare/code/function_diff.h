#pragma once

#include <optional>

#include "compare/code/correspondence.h"
#include "model/difference.h"

namespace diffcause {

/// A node for each function that changed, was removed or was added, with the diff of its instructions. Each address is
/// replaced by what it points to. One side of a pair may be null. Those past the limit are left out.
std::vector<Difference> function_diffs(const std::vector<Sides<const Function*>>& functions,
                                       const Correspondence& places, const Scope& scope);

/// One node that lists those past the limit, if there are any.
std::optional<Difference> further_functions(const std::vector<Sides<const Function*>>& functions, const Scope& scope);

}  // namespace diffcause
