#pragma once

#include <vector>

#include "compare/descriptions.h"
#include "model/difference.h"

namespace diffcause {

/// Compares the programs of two files by function, and folds whatever only moved. Removes from both descriptions the
/// views that the returned nodes replace. If it cannot, the views stay and `file` says why.
std::vector<Difference> compare_programs(const Described& left, const Described& right, const Scope& scope,
                                         Difference& file);

}  // namespace diffcause
