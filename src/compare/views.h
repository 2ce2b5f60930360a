#pragma once

#include <vector>

#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

/// What a pair of views has to show.
struct ViewResult {
  Difference node;     ///< has no title if it belongs on the file's own node
  Difference further;  ///< the changed fields that the text omits
  bool lists_members = false;
  bool only_alone = false;
  bool partial = false;
};

/// Pairs the views by title and compares them in parallel, rendering only those whose bytes differ.
std::vector<ViewResult> compare_views(const std::vector<View>& left, const std::vector<View>& right,
                                      const Scope& scope);

}  // namespace diffcause
