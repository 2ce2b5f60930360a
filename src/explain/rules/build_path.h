#pragma once

// A changed path is the build directory only with evidence. Once there is some, anywhere in the package, the same
// replacement is explained everywhere.

#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "explain/spans.h"

namespace diffcause {

class BuildPaths {
 public:
  explicit BuildPaths(const std::deque<ChangedFile>& files);

  std::optional<SpanMatch> operator()(const Parting& parting) const;

 private:
  /// The two directories, cut after the last component in which they differ.
  using Directories = std::pair<std::string, std::string>;

  void weigh_paths(const Change& fact, const ChangedFile& file);
  void weigh(const Spans& paths, const Parting& start);
  void learn(std::optional<Directories> directories);

  std::set<Directories> known_;
  std::vector<Directories> likely_;
  /// For replacements that are not yet known: the different paths that they were seen in.
  std::map<Directories, std::set<std::string>> seen_;
};

}  // namespace diffcause
