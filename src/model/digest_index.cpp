#include "model/digest_index.h"

#include <algorithm>

#include "io/text.h"

namespace diffcause {

DigestIndex::DigestIndex(const Difference& root) {
  add(root);
  std::ranges::stable_sort(by_left_, {}, &Entry::digests);
  std::ranges::stable_sort(by_right_, {}, &Entry::digests);
}

std::optional<DigestSource> DigestIndex::find(std::string_view left, std::string_view right) const {
  const std::string on_left = lower_case(left);
  const std::string on_right = lower_case(right);
  const auto look_up = [](const std::vector<Entry>& entries, std::string_view first,
                          std::optional<std::string_view> second) -> std::optional<DigestSource> {
    const auto entry = std::ranges::lower_bound(entries, std::pair(first, second.value_or("")), {}, &Entry::digests);
    if (entry == entries.end() || entry->digests.first != first || (second && entry->digests.second != second))
      return std::nullopt;
    return entry->source;
  };
  if (on_left == on_right) return std::nullopt;
  if (left.empty()) return look_up(by_right_, on_right, std::nullopt);
  if (right.empty()) return look_up(by_left_, on_left, std::nullopt);
  if (const auto source = look_up(by_left_, on_left, on_right)) return source;
  // Of an excluded or renamed member, the two sides may have been noted apart.
  return look_up(by_right_, on_right, "") ? look_up(by_left_, on_left, "") : std::nullopt;
}

void DigestIndex::add(const Difference& node) {
  for (const MemberDigest& digest : node.digests) {
    by_left_.push_back({{digest.left, digest.right}, {&node, digest.member}});
    by_right_.push_back({{digest.right, digest.left}, {&node, digest.member}});
  }
  for (const Difference& child : node.children) add(child);
}

}  // namespace diffcause
