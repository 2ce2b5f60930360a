#pragma once

// Pairs are compared in a child process, which one of them may kill: by its need for memory, or by shrinking.

#include <string>
#include <vector>

#include "batch/one_pair.h"

namespace diffcause {

/// Follows a batch. It is called on the thread that runs the batch.
class BatchObserver {
 public:
  BatchObserver() = default;
  BatchObserver(const BatchObserver&) = delete;
  BatchObserver& operator=(const BatchObserver&) = delete;
  virtual ~BatchObserver() = default;

  virtual void started(const Pair& pair) = 0;
  virtual void finished(const Pair& pair, const PairResult& result) = 0;
};

using Pairs = std::vector<const Pair*>;

/// What a worker left undone, which is nothing unless it died.
struct Remainder {
  Pairs running;
  Pairs waiting;
  std::string death;  ///< how it ended, such as `Bus error`
};

/// Processes the pairs on one pool of threads. The calling process must have no other threads.
/// Throws std::runtime_error if the batch cannot go on.
Remainder run_worker(const Pairs& pairs, const BatchSettings& settings, BatchObserver& observer);

}  // namespace diffcause
