#include "model/digest_index.h"

#include <algorithm>
#include <cctype>

namespace diffcause {

DigestIndex::DigestIndex(const Difference& root) {
  add(root);
  std::ranges::sort(by_left_);
  std::ranges::sort(by_right_);
}

bool DigestIndex::matches(std::string left, std::string right) const {
  for (std::string* digest : {&left, &right}) {
    for (char& c : *digest) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  if (left == right) return false;
  if (left.empty() || right.empty())
    return std::ranges::binary_search(left.empty() ? by_right_ : by_left_,
                                      std::string_view(left.empty() ? right : left), {}, &Pairs::value_type::first);
  const auto has = [](const Pairs& pairs, std::string_view first, std::string_view second) {
    return std::ranges::binary_search(pairs, Pairs::value_type(first, second));
  };
  // Of an excluded or renamed member, the two sides may have been noted apart.
  return has(by_left_, left, right) || (has(by_left_, left, "") && has(by_right_, right, ""));
}

void DigestIndex::add(const Difference& node) {
  for (const MemberDigest& digest : node.digests) {
    by_left_.emplace_back(digest.left, digest.right);
    by_right_.emplace_back(digest.right, digest.left);
  }
  for (const Difference& child : node.children) add(child);
}

}  // namespace diffcause
