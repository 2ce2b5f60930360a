#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "model/difference.h"

namespace diffcause {

/// What came of the programs that were compared so far, since a package may hold one under several names. A pair is
/// known by the SHA-256 of each side, as computed from its bytes. Any thread may call it.
class KnownPrograms {
 public:
  /// Fills in `node`, other than its titles: from memory, or else by `compare`. It remembers only what is complete, and
  /// small enough to hold twice.
  void compare_once(const Sides<std::string>& digests, Difference& node, const std::function<void()>& compare);

 private:
  /// What it finds is never changed or removed.
  [[nodiscard]] const Difference* find(const std::string& key) const;

  mutable std::mutex mutex_;
  std::map<std::string, Difference> results_;
};

}  // namespace diffcause
