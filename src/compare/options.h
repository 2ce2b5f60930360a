#pragma once

#include <cstddef>

#include "io/deadline.h"
#include "io/workspace.h"

namespace diffcause {

struct CompareOptions {
  /// Whether to compare the mode, owner and time of files on disk. `automatic` does so for two directories.
  enum class Metadata { automatic, compared, excluded };

  /// Whether to look for separate debug files. `automatic` does so among the inputs; `beside` also next to them.
  enum class DebugFiles { never, automatic, beside };

  std::size_t context_lines = 7;
  std::size_t max_container_depth = 50;
  /// The TLSH distance below which renamed members pair. With 0, only those named after a build ID do.
  std::size_t fuzzy_threshold = 110;
  /// Show what only follows from moved code and data, too.
  bool force_details = false;
  std::size_t memory_budget = Workspace::default_memory_budget;
  Metadata metadata = Metadata::automatic;
  DebugFiles debug_files = DebugFiles::automatic;
  Deadline deadline;
};

}  // namespace diffcause
