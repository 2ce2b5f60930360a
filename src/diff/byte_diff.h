#pragma once

#include <vector>

#include "diff/edit.h"
#include "io/bytes.h"
#include "io/deadline.h"

namespace diffcause {

struct ByteDiff {
  std::vector<Edit> edits;
  /// Long runs that one edit removes and another adds again: equal bytes that stand elsewhere.
  std::vector<Edit> moves;
};

/// Finds changes, insertions, deletions and moves in time linear in the input. It keeps bytes in place where that
/// explains the change about as well as a shift would.
ByteDiff diff_bytes(const Bytes& left, const Bytes& right, const Deadline& deadline = {});

}  // namespace diffcause
