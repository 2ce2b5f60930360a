#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/difference.h"

namespace diffcause {

/// All the digests that were computed during a comparison, to check recorded ones against. The tree must outlive it.
class DigestIndex {
 public:
  explicit DigestIndex(const Difference& root);

  /// Whether some member has these digests on the two sides. An empty one is not asked about.
  [[nodiscard]] bool matches(std::string left, std::string right) const;

 private:
  using Pairs = std::vector<std::pair<std::string_view, std::string_view>>;

  void add(const Difference& node);

  /// Both are sorted, and the second has the right side first.
  Pairs by_left_;
  Pairs by_right_;
};

}  // namespace diffcause
