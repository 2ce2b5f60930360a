#pragma once

// Debug files are named after the build ID of their binary, as `.build-id/ab/cdef….debug`, so any change renames them.

#include "compare/renames.h"

namespace diffcause {

bool is_named_after_build_id(const Member& member);
/// Whether it is one of the directories `.build-id/ab`, which exist only for the names in them.
bool is_build_id_directory(const Member& member);

/// Pairs the members that are named after a build ID: debug files through their binaries or else by their symbols,
/// links by their targets, and directories in order. A file whose name is not its build ID is left alone.
std::vector<Rename> pair_by_build_id(const Sides<std::vector<Placed>>& unpaired, const Scope& scope);

/// Makes the files below a `.build-id` directory on disk its direct members, so that they can pair across `ab/`.
void flatten_build_id_directory(const Member& directory, Description& description);

}  // namespace diffcause
