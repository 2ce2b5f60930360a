#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "tree/difference.h"

namespace diffcause {

/// All the digests that were computed during a comparison, to check recorded ones against.
class DigestIndex {
 public:
  explicit DigestIndex(const Difference& root) { add(root); }

  /// Whether some member has these digests on the two sides. An empty one is not asked about.
  [[nodiscard]] bool matches(std::string left, std::string right) const;

 private:
  void add(const Difference& node);

  std::set<std::pair<std::string, std::string>> pairs_;
  std::set<std::pair<std::string, std::string>> apart_;
};

}  // namespace diffcause
