#pragma once

// The tree, flattened to what is judged: for each file that differs, the values that changed in it.

#include <deque>
#include <string>
#include <vector>

#include "model/difference.h"

namespace diffcause {

/// The titles of the members that lead to a file, outermost first. Empty for the inputs themselves.
using Path = std::vector<std::string>;

/// One of the changes of a node.
struct Located {
  Difference* node = nullptr;
  std::size_t index = 0;

  [[nodiscard]] const Change& change() const { return node->changes.at(index); }
};

struct ChangedFile {
  Path path;
  /// With the folders that its container gives it, but never those above the inputs.
  Sides<std::string> names;
  /// Its own format and then those around it, with spaces between them.
  std::string formats;
  Difference* node = nullptr;
  const ChangedFile* parent = nullptr;
  std::vector<Located> changes;
  std::vector<std::string> gaps;

  [[nodiscard]] bool is_compiled() const;
};

/// In the order of the report, so each comes after the file around it.
std::deque<ChangedFile> changed_files(Difference& root);

}  // namespace diffcause
