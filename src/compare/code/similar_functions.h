#pragma once

#include <span>
#include <vector>

#include "compare/code/function.h"
#include "io/deadline.h"
#include "model/sides.h"

namespace diffcause {

/// The pairs that `may_pair` allows and that have a good share of their instructions in common, whatever their order.
/// The most similar come first, and a function can be in several.
std::vector<Sides<Function*>> similar_functions(std::span<Function> left, std::span<Function> right,
                                                bool (*may_pair)(const Function&, const Function&),
                                                const Deadline& deadline);

}  // namespace diffcause
