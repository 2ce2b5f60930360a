#pragma once

// Of several names for one file, an archiver stores the content under the first that it meets, and the others as links
// to that. In another order another name holds the content, and unpacking gives the same.

#include <vector>

#include "compare/pairing.h"

namespace diffcause {

/// Whether the two sides disagree about which name holds the content, or may.
bool disagree_as_links(const Member& left, const Member& right);

/// Among such pairs, makes the right side hold the content under the name that the left side does, if the two sides
/// link to each other's.
void align_hard_links(std::vector<Sides<Placed>>& pairs);

}  // namespace diffcause
