#pragma once

#include <chrono>
#include <string>

#include "batch/pairs.h"
#include "batch/settings.h"

namespace diffcause {

/// Stands for all that a pair's results depend on: the recipe, and the status of each file that may be read. That
/// includes the time of the last change to the inode, which `touch` and `cp -p` cannot set back.
class Stamp {
 public:
  Stamp(const Pair& pair, const BatchSettings& settings);

  [[nodiscard]] const std::string& digest() const { return digest_; }
  /// File times are coarse. This waits, if need be, until a further change would give another stamp.
  void wait_until_telling() const;

 private:
  std::string digest_;
  std::chrono::nanoseconds last_change_{};
};

}  // namespace diffcause
