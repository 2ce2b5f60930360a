#pragma once

#include <filesystem>

#include "compare/options.h"
#include "model/difference.h"

namespace diffcause {

/// Compares two files or directories. The result is empty() if they are the same.
/// Throws std::system_error if either cannot be read; any later failure costs only one node.
Difference compare_paths(const std::filesystem::path& left, const std::filesystem::path& right,
                         const CompareOptions& options);

}  // namespace diffcause
