#include "report/html/outline.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "explain/judge.h"
#include "io/digest.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_slug = 32;
constexpr std::size_t most_real_changes = 8;

std::string slug_of(std::string_view title) {
  std::string slug;
  for (const char c : title.substr(title.size() - std::min(title.size(), longest_slug))) {
    if (is_letter(c) || is_digit(c)) {
      slug += c;
    } else if (!slug.empty() && !slug.ends_with('-')) {
      slug += '-';
    }
  }
  return slug.empty() || slug.ends_with('-') ? slug : slug + '-';
}

/// The graver of two, where no judgement yields to any.
Grade combine(Grade first, Grade second) {
  if (first == Grade::unjudged) return second;
  return second == Grade::unjudged ? first : std::min(first, second);
}

class Outliner {
 public:
  Outline run(const Difference& root, Verdict verdict) {
    add({.difference = &root, .left_title = root.left_title, .right_title = root.right_title, .anchor = "top"});
    const std::deque<ChangedFile> files = changed_files(root);
    for (const JudgedFile& file : judge(files)) take_findings(file);
    sum_up();

    // If the verdict rests on no node in particular, none is known to be noise.
    const bool is_unplaced = verdict == Verdict::real_change && outline_.nodes.front().grade != Grade::real;
    if (verdict == Verdict::noise_only) outline_.nodes.front().grade = Grade::noise;
    for (OutlineNode& node : outline_.nodes) {
      if (is_unplaced && node.grade == Grade::noise) node.grade = Grade::unjudged;
      if (outline_.nodes[node.parent].grade == Grade::noise) node.grade = Grade::noise;
    }
    return std::move(outline_);
  }

 private:
  void add(OutlineNode node) {
    const std::size_t index = outline_.nodes.size();
    const Difference& difference = *node.difference;
    if (!difference.gaps.empty()) node.own_grade = Grade::unexamined;
    indices_[&difference] = index;
    outline_.nodes.push_back(std::move(node));
    for (const Difference& child : difference.children) {
      // A file on disk is titled with its whole path, which depends on where the inputs lie.
      const bool on_disk = difference.format == "directory" && child.role == Difference::Role::file;
      const std::string_view left = on_disk ? base_name(child.left_title) : child.left_title;
      outline_.nodes[index].children.push_back(outline_.nodes.size());
      add({.difference = &child,
           .parent = index,
           .left_title = left,
           .right_title = on_disk ? base_name(child.right_title) : child.right_title,
           .anchor = anchor_for(outline_.nodes[index].anchor, left)});
    }
  }

  std::string anchor_for(std::string_view parent, std::string_view title) {
    const Bytes path(fmt::format("{}/{}", parent, title));
    const std::string anchor = slug_of(title) + hex_digest(DigestAlgorithm::sha256, path).substr(0, 8);
    const std::size_t uses = ++anchor_uses_[anchor];
    return uses == 1 ? anchor : fmt::format("{}_{}", anchor, uses);
  }

  void take_findings(const JudgedFile& file) {
    std::set<std::size_t> noisy;
    for (const auto& [change, finding] : file.findings) {
      if (finding.harmless) noisy.insert(indices_.at(change->node));
    }
    std::set<std::pair<Cause, std::string_view>> real_places;
    for (const auto& [change, finding] : file.findings) {
      const std::size_t index = indices_.at(change->node);
      OutlineNode& node = outline_.nodes[index];
      // A hint has findings only for its harmless lines, so they do not speak for the rest.
      if (!change->node->is_hint)
        node.own_grade = combine(node.own_grade, finding.harmless ? Grade::noise : Grade::real);
      if (!finding.is_cause()) {
        node.consequences.insert(std::get<Consequence>(finding.what));
        continue;
      }
      const Cause cause = std::get<Cause>(finding.what);
      node.own_causes.insert(cause);
      node.causes[cause] |= !finding.harmless;
      if (!finding.harmless && noisy.contains(index) && node.real_changes.size() < most_real_changes)
        node.real_changes.push_back(change->fact);

      Path path = file.file->path;
      if (!change->fact.member.empty()) path.push_back(change->fact.member);
      std::size_t& place = outline_.places.try_emplace({cause, std::move(path)}, index).first->second;
      if (!finding.harmless && real_places.emplace(cause, change->fact.member).second) place = index;
    }
  }

  void sum_up() {
    for (std::size_t index = outline_.nodes.size(); index-- > 0;) {
      OutlineNode& node = outline_.nodes[index];
      node.grade = combine(node.grade, node.own_grade);
      node.real_nodes += node.own_grade == Grade::real ? 1 : 0;
      if (index == 0) break;
      OutlineNode& parent = outline_.nodes[node.parent];
      parent.grade = combine(parent.grade, node.grade);
      for (const auto& [cause, is_real] : node.causes) parent.causes[cause] |= is_real;
      parent.consequences.insert(node.consequences.begin(), node.consequences.end());
      parent.nodes += node.nodes;
      parent.real_nodes += node.real_nodes;
      parent.files += std::max<std::size_t>(node.files, node.difference->role == Difference::Role::file ? 1 : 0);
    }
  }

  Outline outline_;
  std::unordered_map<const Difference*, std::size_t> indices_;
  std::unordered_map<std::string, std::size_t> anchor_uses_;
};

}  // namespace

Outline outline_of(const Difference& root, Verdict verdict) { return Outliner().run(root, verdict); }

}  // namespace diffcause
