#pragma once

#include <string>
#include <vector>

#include "compare/pairing.h"

namespace diffcause {

struct Rename {
  std::size_t left = 0;  ///< indices into the lists that were searched
  std::size_t right = 0;
  std::string comment;            ///< why they were paired, should they turn out to differ
  Kind kind = Kind::member_name;  ///< what the change of name means
};

/// Pairs members that no name has paired: those named after a build ID, then by identical content, then by their names
/// with versions and hashes taken out, then by similar content. Each member is used at most once.
std::vector<Rename> find_renames(const Sides<std::vector<Placed>>& unpaired, const Scope& scope);

}  // namespace diffcause
