#pragma once

#include <vector>

#include "compare/fields.h"
#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

struct MemberResults {
  std::vector<Difference> nodes;  ///< in the left side's order
  FieldChanges changes;           ///< of the members' headers, presence and order
  std::vector<MemberDigest> digests;
  bool read_to_end = true;
  bool any_filtered = false;
};

/// Pairs and compares the members of two containers, which are consumed. `digests` are those that the file around
/// them records. `container` is told if the work was cut short.
MemberResults compare_members(Description& left, Description& right, const RecordedDigests& digests, const Scope& scope,
                              Difference& container);

}  // namespace diffcause
