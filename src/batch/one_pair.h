#pragma once

#include <string>

#include "batch/pairs.h"
#include "batch/settings.h"

namespace diffcause {

struct PairResult {
  PairOutcome outcome;
  std::string failure;
};

/// Compares a pair and writes its results, or else the record of its failure.
/// Throws std::system_error if nothing more can be written, which must stop the batch.
PairResult process_pair(const Pair& pair, const BatchSettings& settings);

}  // namespace diffcause
