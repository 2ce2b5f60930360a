#pragma once

#include <vector>

#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

struct FileResult {
  /// About the content alone. A pair is skipped if the time ran out before it was known to differ.
  enum class Verdict { equal, different, skipped };

  Verdict verdict = Verdict::different;
  Difference node;
  std::vector<MemberDigest> digests;  ///< those of `left.digests.of_itself`, if the contents differ
};

/// Compares the contents and metadata of two members. It does not throw: the node tells of any failure.
FileResult compare_files(const Member& left, const Member& right, const Scope& scope);

}  // namespace diffcause
