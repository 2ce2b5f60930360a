#pragma once

#include <vector>

#include "explain/claim.h"

namespace diffcause {

/// A program, with its separate debug file if that was compared too. Their build IDs changed alike.
using Build = std::vector<JudgedFile*>;

std::vector<Build> builds_of(std::vector<JudgedFile>& files);

/// Revises the claims that depend on what else changed. Another compiler is a mere note if it made the same code, and a
/// real change if it did not.
void settle_builds(std::vector<JudgedFile>& files);

}  // namespace diffcause
