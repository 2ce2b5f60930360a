#include "explain/ignore.h"

#include <algorithm>
#include <unordered_set>

#include "explain/judge.h"

namespace diffcause {
namespace {

using Nodes = std::unordered_set<const Difference*>;

struct Verdicts {
  Nodes with_ignored_cause;
  Nodes with_other_cause;
};

bool has_remainder(const Difference& node, const Verdicts& verdicts) {
  return verdicts.with_other_cause.contains(&node) || !node.gaps.empty() ||
         std::ranges::any_of(node.children, [&](const Difference& child) { return has_remainder(child, verdicts); });
}

/// What only follows from other things stays for as long as its file has something left to follow from.
Difference pruned(Difference& node, const Verdicts& verdicts, bool file_has_remainder) {
  if (node.role == Difference::Role::file) file_has_remainder = has_remainder(node, verdicts);
  if (!file_has_remainder) return {};
  std::vector<Difference> children;
  for (Difference& child : node.children) {
    if (Difference kept = pruned(child, verdicts, true); !kept.empty() || !kept.gaps.empty())
      children.push_back(std::move(kept));
  }
  const bool is_ignored = verdicts.with_ignored_cause.contains(&node) && !verdicts.with_other_cause.contains(&node);
  Difference result = std::move(node);
  result.children = std::move(children);
  if (is_ignored) result.diff.clear();
  if (is_ignored && result.children.empty() && result.gaps.empty()) result.comments.clear();
  // A gap that has no comment must still count as a difference.
  if (result.empty()) {
    for (const Gap& gap : result.gaps) result.comments.push_back(gap.why);
  }
  return result;
}

}  // namespace

void remove_ignored(Difference& root, const Ignored& ignored) {
  Verdicts verdicts;
  const std::deque<ChangedFile> files = changed_files(root);
  for (const JudgedFile& file : judge(files)) {
    for (const auto& [change, finding] : file.findings) {
      if (!finding.is_cause()) continue;
      const bool is_ignored =
          (ignored.noise && finding.harmless) || ignored.causes.contains(std::get<Cause>(finding.what));
      (is_ignored ? verdicts.with_ignored_cause : verdicts.with_other_cause).insert(change->node);
    }
  }
  // A difference without any cause is not one that was asked to be ignored.
  if (verdicts.with_ignored_cause.empty()) return;
  Difference bare{root.left_title, root.right_title};
  Difference rest = pruned(root, verdicts, true);
  root = std::move(rest.empty() ? bare : rest);
}

}  // namespace diffcause
