#pragma once

#include <vector>

#include "compare/options.h"
#include "formats/format.h"

namespace diffcause {

class DebugFiles;

/// One of something for each side.
template <typename T>
struct Sides {
  T left;
  T right;
};

/// Where in the comparison a task stands.
struct Scope {
  const CompareOptions& options;
  Workspace& workspace;
  Sides<const DebugFiles*> debug_files;
  Sides<std::vector<Ancestor>> ancestors;
};

}  // namespace diffcause
