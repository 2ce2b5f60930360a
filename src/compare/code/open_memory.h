#pragma once

// WebAssembly does not describe the zeros that follow its data. Where the variables among them lie, and how they moved,
// shows only in the code and the tables that refer to them.

#include "compare/code/section_match.h"

namespace diffcause {

/// Works out how the sections of Role::open moved.
void match_open_memory(const Correspondence& places, DataFindings& out);

}  // namespace diffcause
