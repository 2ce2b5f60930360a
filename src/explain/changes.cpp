#include "explain/changes.h"

#include <algorithm>
#include <set>

#include "diff/hunks.h"
#include "io/text.h"

namespace diffcause {
namespace {

std::optional<std::string> joined(const std::vector<std::string_view>& lines) {
  if (lines.empty()) return std::nullopt;
  std::string text;
  for (const std::string_view line : lines) text += line;
  return text;
}

Fact first_lines(Kind kind, const std::vector<ChangedBlock>& blocks) {
  Fact fact{kind};
  for (const ChangedBlock& block : blocks) {
    if (!fact.left && !block.removed.empty()) fact.left = block.removed.front();
    if (!fact.right && !block.added.empty()) fact.right = block.added.front();
  }
  return fact;
}

/// Whether some line is removed in one place and added in another.
bool any_line_moved(const std::vector<ChangedBlock>& blocks) {
  std::set<std::string_view> removed;
  for (const ChangedBlock& block : blocks) removed.insert(block.removed.begin(), block.removed.end());
  return std::ranges::any_of(blocks, [&removed](const ChangedBlock& block) {
    return std::ranges::any_of(block.added, [&removed](std::string_view line) { return removed.contains(line); });
  });
}

std::vector<Fact> facts_of_lines(const Difference& node) {
  const std::vector<ChangedBlock> blocks = changed_blocks(node.diff);
  // Paths that come and go are accounted for where their members do.
  if (node.kind == Kind::path_list)
    return {first_lines(any_line_moved(blocks) ? Kind::content_order : Kind::echo, blocks)};
  if (node.kind != Kind::text) return {first_lines(node.kind, blocks)};
  if (only_order_differs(blocks)) return {first_lines(Kind::significant_order, blocks)};

  std::vector<Fact> facts;
  for (const ChangedBlock& block : blocks) {
    if (block.removed.size() != block.added.size()) {
      facts.push_back({.kind = Kind::text, .left = joined(block.removed), .right = joined(block.added)});
      continue;
    }
    for (std::size_t i = 0; i < block.removed.size(); ++i) {
      facts.push_back(
          {.kind = Kind::text, .left = std::string(block.removed[i]), .right = std::string(block.added[i])});
    }
  }
  return facts;
}

void collect(const Difference& node, ChangedFile& file, std::deque<ChangedFile>& files) {
  const bool by_lines = node.facts.empty() && !node.diff.empty() && node.kind != Kind::echo;
  for (Fact& fact : by_lines ? facts_of_lines(node) : std::vector(node.facts))
    file.changes.push_back({std::move(fact), &node});
  file.gaps.insert(file.gaps.end(), node.gaps.begin(), node.gaps.end());
  for (const Difference& child : node.children) {
    if (child.role != Difference::Role::file) {
      collect(child, file, files);
      continue;
    }
    // A file on disk is titled with its whole path.
    const bool on_disk = file.node->format == "directory";
    Path path = file.path;
    path.emplace_back(on_disk ? base_name(child.left_title) : child.left_title);
    collect(child, files.emplace_back(ChangedFile{std::move(path), &child, &file}), files);
  }
}

}  // namespace

std::deque<ChangedFile> changed_files(const Difference& root) {
  std::deque<ChangedFile> files;
  collect(root, files.emplace_back(ChangedFile{.node = &root}), files);
  return files;
}

}  // namespace diffcause
