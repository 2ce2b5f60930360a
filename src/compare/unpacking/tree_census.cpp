#include "compare/unpacking/tree_census.h"

#include <ranges>

#include "formats/filesystem/directory.h"

namespace diffcause {
namespace {

/// Without the name of the top folder, which must not matter.
std::string path_in_tree(const Member& member, const std::vector<Ancestor>& ancestors) {
  if (ancestors.empty()) return "";
  std::string path;
  for (const Ancestor& folder : ancestors | std::views::drop(1)) path.append(folder.name).push_back('/');
  return path + member.name;
}

}  // namespace

void TreeCensus::count(const Member& left, const Member& right, const Scope& scope, Difference& node) {
  if (!left.access || !right.access) return;
  const std::string path =
      std::min(path_in_tree(left, scope.ancestors.left), path_in_tree(right, scope.ancestors.right));
  for (Difference& view : node.children) {
    if (view.left_title != stat_title) continue;
    for (Change& change : view.changes) judge_alone(change, path, {*left.access, *right.access});
  }
  const std::scoped_lock lock(mutex_);
  census_.count(path, *left.access, *right.access);
}

void TreeCensus::judge(Difference& root) const {
  for (std::vector<Difference*> waiting = {&root}; !waiting.empty();) {
    Difference& node = *waiting.back();
    waiting.pop_back();
    for (Difference& child : node.children) {
      if (child.role == Difference::Role::file) waiting.push_back(&child);
      if (child.role != Difference::Role::view || child.left_title != stat_title) continue;
      for (Change& change : child.changes) census_.judge(change);
    }
  }
}

}  // namespace diffcause
