#pragma once

// A changed path is the build directory only with evidence. Once there is some, anywhere in the package, the same
// replacement is explained everywhere.

#include <deque>
#include <set>
#include <string>
#include <utility>

#include "explain/changes.h"
#include "explain/spans.h"

namespace diffcause {

class BuildPaths {
 public:
  explicit BuildPaths(const std::deque<ChangedFile>& files);

  std::optional<SpanMatch> operator()(const Parting& parting) const;

 private:
  void learn_from_source_names(std::string_view left, std::string_view right);
  void learn(std::string_view left_path, std::string_view right_path);

  /// The two directories, cut after the last component in which they differ.
  std::set<std::pair<std::string, std::string>> directories_;
};

}  // namespace diffcause
