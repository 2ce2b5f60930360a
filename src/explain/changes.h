#pragma once

// The tree, flattened to what the rules work on: for each file that differs, the values that changed in it.

#include <deque>
#include <string>
#include <vector>

#include "explain/explanation.h"

namespace diffcause {

struct Located {
  Change fact;
  const Difference* node = nullptr;  ///< that shows it
};

struct ChangedFile {
  Path path;
  std::string_view name;  ///< without its folders
  const Difference* node = nullptr;
  const ChangedFile* parent = nullptr;
  std::vector<Located> changes;
  std::vector<std::string> gaps;

  /// Whether it, or a file around it, has this format.
  [[nodiscard]] bool is_within(std::string_view format) const {
    return node->format == format || (parent != nullptr && parent->is_within(format));
  }
  /// Whether it is compiled code, in which strings are constants and not statements.
  [[nodiscard]] bool is_compiled() const;
  /// Whether it is meant for people to read, and not for a program.
  [[nodiscard]] bool is_documentation() const;
  /// Whether it is text that a program runs or is configured by, and no mere record of the build.
  [[nodiscard]] bool is_instructions() const;
  /// Whether its name says that it is such a record.
  [[nodiscard]] bool is_about_the_build() const;
};

/// In the order of the report.
std::deque<ChangedFile> changed_files(const Difference& root);

}  // namespace diffcause
