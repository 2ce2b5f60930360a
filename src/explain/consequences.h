#pragma once

#include <vector>

#include "explain/claim.h"
#include "model/digest_index.h"

namespace diffcause {

/// Gives each consequence the cause that it follows from. One that follows from nothing becomes a cause itself.
void trace_consequences(std::vector<JudgedFile>& files, const DigestIndex& digests);

}  // namespace diffcause
