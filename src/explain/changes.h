#pragma once

// The tree, flattened to what the rules work on: for each file that differs, the values that changed in it.

#include <deque>
#include <string>
#include <vector>

#include "explain/explanation.h"

namespace diffcause {

struct Change {
  Fact fact;
  const Difference* node = nullptr;  ///< that shows it
};

struct ChangedFile {
  Path path;
  const Difference* node = nullptr;
  const ChangedFile* parent = nullptr;
  std::vector<Change> changes;
  std::vector<std::string> gaps;

  /// Whether it, or a file around it, has this format.
  [[nodiscard]] bool is_within(std::string_view format) const {
    return node->format == format || (parent != nullptr && parent->is_within(format));
  }
};

/// In the order of the report.
std::deque<ChangedFile> changed_files(const Difference& root);

}  // namespace diffcause
