#pragma once

// A failure costs one node: it is written there, and the comparison goes on.

#include <functional>
#include <string>

#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

/// Runs `work`. If it throws, `node` says why and the result is false.
bool survive(Difference& node, const std::function<void()>& work);

/// Notes what is wrong with either side, where an empty text means nothing is. Tells whether anything was.
bool note_damage(const Sides<std::string>& damage, Difference& node);

}  // namespace diffcause
