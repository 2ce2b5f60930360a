#pragma once

// A tree on disk is compared folder by folder and on many threads, but it was built as a whole.

#include <mutex>

#include "compare/scope.h"
#include "model/census.h"
#include "model/difference.h"

namespace diffcause {

class TreeCensus {
 public:
  /// Counts a pair of files on disk, and notes on the views in `node` what that pair alone shows.
  void count(const Member& left, const Member& right, const Scope& scope, Difference& node);

  /// Judges the modes and owners of all the files that were counted.
  void judge(Difference& root) const;

 private:
  std::mutex mutex_;
  Census census_;
};

}  // namespace diffcause
