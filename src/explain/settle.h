#pragma once

#include <vector>

#include "explain/judge.h"

namespace diffcause {

/// Decides what one finding means in the light of the others: what follows from what, and whether another compiler or
/// other options changed anything. It never makes a real change harmless.
void settle(std::vector<JudgedFile>& files);

}  // namespace diffcause
