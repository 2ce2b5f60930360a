#pragma once

#include "batch/worker.h"

namespace diffcause {

/// Brings the results of all the pairs up to date, and tells `observer` of each. It changes to the list's folder, so
/// that reports show the paths as the list has them. Throws std::runtime_error if the batch cannot go on.
void run_batch(const PairList& list, BatchSettings settings, BatchObserver& observer);

}  // namespace diffcause
