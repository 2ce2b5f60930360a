#include "explain/changes.h"

#include <algorithm>
#include <unordered_map>

#include "diff/hunks.h"
#include "io/regex.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

// In a block that grew or shrank, each line is held against this many on the other side.
constexpr std::size_t most_partners = 32;

Change first_lines(Kind kind, const std::vector<ChangedBlock>& blocks) {
  Change fact{kind};
  for (const ChangedBlock& block : blocks) {
    if (!fact.left && !block.removed.empty()) fact.left = block.removed.front();
    if (!fact.right && !block.added.empty()) fact.right = block.added.front();
  }
  return fact;
}

/// All the changed lines as one block, less those that are removed in one place and added in another.
ChangedBlock without_moved_lines(const std::vector<ChangedBlock>& blocks, std::size_t& moved) {
  std::unordered_map<std::string_view, std::ptrdiff_t> surplus;
  for (const ChangedBlock& block : blocks) {
    for (const std::string_view line : block.removed) ++surplus[line];
    for (const std::string_view line : block.added) --surplus[line];
  }
  ChangedBlock rest;
  for (const ChangedBlock& block : blocks) {
    for (const std::string_view line : block.removed) {
      if (surplus[line] <= 0) continue;
      --surplus[line];
      rest.removed.push_back(line);
    }
    for (const std::string_view line : block.added) {
      if (surplus[line] >= 0) continue;
      ++surplus[line];
      rest.added.push_back(line);
    }
    moved += block.removed.size();
  }
  moved -= rest.removed.size();
  return rest;
}

bool look_alike(std::string_view left, std::string_view right) {
  return 3 * (common_prefix_size(left, right) + common_suffix_size(left, right)) >= std::max(left.size(), right.size());
}

void pair_lines(const ChangedBlock& block, bool is_cut, std::vector<Change>& facts) {
  const auto add = [&](std::optional<std::string_view> left, std::optional<std::string_view> right) {
    // Such a line stands for others that a limit left out, which the verdict knows of.
    static const Regex stand_in(R"(^\[ (Too much input for diff \(SHA256: \w{64}\)|\d+ lines removed) \]$)");
    const auto is_stand_in = [](std::optional<std::string_view> line) {
      return !line || (line->starts_with("[ ") && stand_in.found_in(*line));
    };
    if (is_cut && is_stand_in(left) && is_stand_in(right)) return;
    facts.push_back(
        {.kind = Kind::text, .left = std::optional<std::string>(left), .right = std::optional<std::string>(right)});
  };
  auto next = block.added.begin();
  for (const std::string_view line : block.removed) {
    const auto last = next + std::min<std::ptrdiff_t>(most_partners, block.added.end() - next);
    const auto partner =
        block.removed.size() == block.added.size()
            ? next
            : std::find_if(next, last, [line](std::string_view other) { return look_alike(line, other); });
    if (partner == last) {
      add(line, std::nullopt);
      continue;
    }
    for (; next != partner; ++next) add(std::nullopt, *next);
    add(line, *next++);
  }
  for (; next != block.added.end(); ++next) add(std::nullopt, *next);
}

std::vector<Change> facts_of_lines(const Difference& node) {
  const std::vector<ChangedBlock> blocks = changed_blocks(node.diff);
  std::size_t moved = 0;
  const ChangedBlock rest = without_moved_lines(blocks, moved);
  // Paths that come and go are accounted for where their members do.

  std::vector<Change> facts;
  if (moved > 0 && rest.removed.size() == rest.added.size()) {
    facts.push_back(first_lines(Kind::significant_order, blocks));
    pair_lines(rest, !node.gaps.empty(), facts);
  } else {
    for (const ChangedBlock& block : blocks) pair_lines(block, !node.gaps.empty(), facts);
  }
  return facts;
}

/// Those of its views and parts, but not of the files in it.
void add_changes(const Difference& node, ChangedFile& file) {
  const bool by_lines = node.changes.empty() && !node.diff.empty() && !node.is_echo;
  for (Change& fact : by_lines ? facts_of_lines(node) : std::vector(node.changes))
    file.changes.push_back({std::move(fact), &node});
  for (const Gap& gap : node.gaps) file.gaps.push_back(gap.why);
  for (const Difference& child : node.children) {
    if (child.role != Difference::Role::file) add_changes(child, file);
  }
}

void add_files(const Difference& node, const ChangedFile& file, std::deque<ChangedFile>& files) {
  for (const Difference& child : node.children) {
    if (child.role != Difference::Role::file) {
      add_files(child, file, files);
      continue;
    }
    // Its container already tells that it is on one side only.
    if (child.left_title == absent_title || child.right_title == absent_title) continue;
    // A file on disk is titled with its whole path.
    const std::string_view name = base_name(child.left_title);
    Path path = file.path;
    path.emplace_back(file.node->format == "directory" ? name : child.left_title);
    add_files(child, files.emplace_back(ChangedFile{std::move(path), name, &child, &file}), files);
  }
}

}  // namespace

bool ChangedFile::is_compiled() const {
  const std::string& format = node->format;
  return format == "elf" || format == "pe" || format == "macho" || format == "pyc" || format == "java-class";
}

bool ChangedFile::is_documentation() const {
  static const Regex names(
      R"((?i)(^|/)(README|NEWS|HELP|USAGE)[^/.]*$|(?<!\.so)\.(md|rst|adoc|pod|texi|info(-\d+)?|man|[1-9][a-z]{0,4})$|(^|/)(docs?|man\d?|help)/.*\.(txt|html?)$|(help|usage|readme)[^/]*\.txt$)");
  return !is_compiled() && names.found_in(node->left_title);
}

bool ChangedFile::is_instructions() const {
  static const Regex names(
      R"(\.(sh|bash|py|pl|pm|rb|[cm]?js|ts|lua|php|tcl|el|[ch](pp)?|cc|go|rs|java|sql|conf|cfg|ini|env|ya?ml|toml|service|timer|rules)$)"
      R"(|(^|/)(etc/|s?bin/|libexec/|(pre|post)(inst|rm)$))");

  return node->format == "text" && names.found_in(node->left_title) && !is_about_the_build() && !is_documentation();
}

bool ChangedFile::is_about_the_build() const {
  static const Regex names(
      R"((?i)^_*(build|version)([-_.]?(meta\w*|stamp))?_*\.(js|json|py|h|txt|properties)$|(build|pkg).?info)");
  return names.found_in(name);
}

std::deque<ChangedFile> changed_files(const Difference& root) {
  std::deque<ChangedFile> files;
  add_files(root, files.emplace_back(ChangedFile{.name = base_name(root.left_title), .node = &root}), files);
  for_each_index(files.size(), [&files](std::size_t i) { add_changes(*files[i].node, files[i]); });
  return files;
}

}  // namespace diffcause
