#include "compare/known_programs.h"

#include <algorithm>

#include "io/bytes.h"

namespace diffcause {
namespace {

/// Takes the size of its diffs from `room`.
bool is_worth_keeping(const Difference& node, std::size_t& room) {
  if (!node.gaps.empty() || node.diff.size() > room) return false;
  room -= node.diff.size();
  // A file inside it is named and judged by the names around it.
  return std::ranges::all_of(node.children, [&room](const Difference& child) {
    return child.role != Difference::Role::file && is_worth_keeping(child, room);
  });
}

}  // namespace

const Difference* KnownPrograms::find(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = results_.find(key);
  return found != results_.end() ? &found->second : nullptr;
}

void KnownPrograms::compare_once(const Sides<std::string>& digests, Difference& node,
                                 const std::function<void()>& compare) {
  const std::string key = digests.left + digests.right;
  if (const Difference* known = find(key)) {
    Difference copy = *known;
    copy.left_title = std::move(node.left_title);
    copy.right_title = std::move(node.right_title);
    node = std::move(copy);
    return;
  }
  compare();
  if (std::size_t room = mebibyte; is_worth_keeping(node, room)) {
    const std::scoped_lock lock(mutex_);
    results_.try_emplace(key, node);
  }
}

}  // namespace diffcause
