#include "tree/digest_index.h"

#include <cctype>

namespace diffcause {

bool DigestIndex::matches(std::string left, std::string right) const {
  for (std::string* digest : {&left, &right}) {
    for (char& c : *digest) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  // Of an excluded or renamed member, the two sides may have been noted apart.
  return left != right &&
         (pairs_.contains({left, right}) || (apart_.contains({left, ""}) && apart_.contains({"", right})));
}

void DigestIndex::add(const Difference& node) {
  for (const MemberDigest& digest : node.digests) {
    pairs_.emplace(digest.left, digest.right);
    if (digest.left.empty() || digest.right.empty()) apart_.emplace(digest.left, digest.right);
    pairs_.emplace(digest.left, "");
    pairs_.emplace("", digest.right);
  }
  for (const Difference& child : node.children) add(child);
}

}  // namespace diffcause
