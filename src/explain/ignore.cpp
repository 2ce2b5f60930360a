#include "explain/ignore.h"

#include <algorithm>

namespace diffcause {
namespace {

bool is_covered(const Mark& mark, const Ignored& ignored) {
  return mark.is_accepted || ignored.covers(std::get<Cause>(mark.finding), mark.standing);
}

bool is_by_filter(const Gap& gap) { return gap.reason == Gap::Reason::filter; }

/// Whether the node itself has a cause that is ignored, or one that is not.
bool has_cause(const Difference& node, const Ignored& ignored, bool covered) {
  return std::ranges::any_of(node.marks, [&](const Mark& mark) {
    return std::holds_alternative<Cause>(mark.finding) && is_covered(mark, ignored) == covered;
  });
}

bool has_something_set_aside(const Difference& node, const Ignored& ignored) {
  return has_cause(node, ignored, true) || std::ranges::any_of(node.gaps, is_by_filter) ||
         std::ranges::any_of(node.children,
                             [&](const Difference& child) { return has_something_set_aside(child, ignored); });
}

bool has_remainder(const Difference& node, const Ignored& ignored) {
  return has_cause(node, ignored, false) || !std::ranges::all_of(node.gaps, is_by_filter) ||
         std::ranges::any_of(node.children, [&](const Difference& child) { return has_remainder(child, ignored); });
}

/// What only follows from other things stays for as long as its file has something left to follow from.
Difference pruned(Difference& node, const Ignored& ignored, bool file_has_remainder) {
  if (node.role == Difference::Role::file) file_has_remainder = has_remainder(node, ignored);
  if (!file_has_remainder) return {};
  std::vector<Difference> children;
  for (Difference& child : node.children) {
    if (Difference kept = pruned(child, ignored, true); !kept.empty() || !kept.gaps.empty())
      children.push_back(std::move(kept));
  }
  const bool is_ignored = has_cause(node, ignored, true) && !has_cause(node, ignored, false);
  Difference result = std::move(node);
  result.children = std::move(children);
  if (is_ignored) result.diff = {};
  if (is_ignored && result.children.empty() && result.gaps.empty()) result.comments.clear();
  // A gap that has no comment must still count as a difference.
  if (result.empty()) {
    std::erase_if(result.gaps, is_by_filter);
    for (const Gap& gap : result.gaps) result.comments.push_back(gap.why);
  }
  return result;
}

}  // namespace

void remove_ignored(Difference& root, const Ignored& ignored) {
  // A difference without any cause is not one that was asked to be ignored.
  if (!has_something_set_aside(root, ignored)) return;
  Difference bare{root.left_title, root.right_title};
  Difference rest = pruned(root, ignored, has_remainder(root, ignored));
  root = std::move(rest.empty() ? bare : rest);
}

}  // namespace diffcause
