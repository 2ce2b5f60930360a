#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/difference.h"

namespace diffcause {

/// The member that a digest was computed from.
struct DigestSource {
  const Difference* container = nullptr;
  std::string_view member;
};

/// All the digests that were computed during a comparison, to check recorded ones against. The tree must outlive it.
class DigestIndex {
 public:
  explicit DigestIndex(const Difference& root);

  /// A member that has these digests on the two sides. An empty one is not asked about.
  [[nodiscard]] std::optional<DigestSource> find(std::string_view left, std::string_view right) const;

 private:
  struct Entry {
    std::pair<std::string_view, std::string_view> digests;
    DigestSource source;
  };

  void add(const Difference& node);

  /// Both are sorted, and the second has the right side first.
  std::vector<Entry> by_left_;
  std::vector<Entry> by_right_;
};

}  // namespace diffcause
