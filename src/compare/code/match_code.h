#pragma once

#include <vector>

#include "compare/code/correspondence.h"
#include "compare/code/instructions.h"

namespace diffcause {

/// Lines up the instructions of a function and its partner, without regard to their addresses.
std::vector<Edit> align_instructions(const Function& function, const Sides<const Instructions*>& instructions,
                                     const Sides<const Binary*>& binaries, const Deadline& deadline);

/// Where each instruction of the paired functions went.
std::vector<Run> match_code(const Binary& left, const Binary& right, const Deadline& deadline);

/// Whether a function on the left and its partner are the same instructions, and refer to the same things.
bool is_unchanged(const Function& function, const Correspondence& places);

}  // namespace diffcause
