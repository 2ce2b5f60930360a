#pragma once

// A guessed address that keeps its value while its target moves is either a mere number, or a change that no byte
// shows. Large programs are full of such numbers, so only those that are likely to be addresses cast doubt.

#include <vector>

#include "compare/code/correspondence.h"
#include "model/change.h"

namespace diffcause {

/// The numbers that stayed and are likely to be addresses, although what lay there has moved away.
std::vector<Change> stale_guesses(const Correspondence& places);

}  // namespace diffcause
