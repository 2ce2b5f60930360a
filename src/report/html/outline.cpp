#include "report/html/outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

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
  explicit Outliner(const Explanation& explanation) {
    for (const DiagnosisReport& report : explanation.diagnoses) {
      for (std::size_t i = 0; i < std::min(report.files.size(), most_listed_places); ++i)
        listed_.insert(report.files[i].get().id);
    }
  }

  Outline run(const Difference& root, Verdict verdict) {
    add({.difference = &root, .left_title = root.left_title, .right_title = root.right_title, .anchor = "top"});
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
    take_marks(node, index);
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

  void take_marks(OutlineNode& node, std::size_t index) {
    constexpr std::array grades = {Grade::noise, Grade::unproven, Grade::real};
    const Difference& difference = *node.difference;
    const bool has_noise =
        std::ranges::any_of(difference.marks, [](const Mark& mark) { return mark.standing != Standing::real; });
    std::vector<const Change*> lesser;
    for (const Mark& mark : difference.marks) {
      // A hint has no marks for what may be real, so the others do not speak for all of it.
      if (!difference.is_hint)
        node.own_grade = combine(node.own_grade, grades.at(static_cast<std::size_t>(mark.standing)));
      if (const auto* consequence = std::get_if<Consequence>(&mark.finding)) {
        node.consequences.insert(*consequence);
        continue;
      }
      const Cause cause = std::get<Cause>(mark.finding);
      node.own_causes.insert(cause);
      node.causes[cause] = std::max(node.causes[cause], mark.standing);
      const bool is_real = mark.standing == Standing::real;
      const bool is_listed = mark.place && listed_.contains(*mark.place);
      if (is_listed) outline_.places.emplace(*mark.place, index);
      node.is_listed |= is_listed;
      if (is_listed || (is_real && has_noise && node.highlights.size() < most_real_changes))
        (is_real ? node.highlights : lesser).push_back(&difference.changes.at(mark.change));
    }
    node.highlights.insert(node.highlights.end(), lesser.begin(), lesser.end());
  }

  void sum_up() {
    for (std::size_t index = outline_.nodes.size(); index-- > 0;) {
      OutlineNode& node = outline_.nodes[index];
      node.grade = combine(node.grade, node.own_grade);
      node.real_nodes += node.own_grade == Grade::real ? 1 : 0;
      if (index == 0) break;
      OutlineNode& parent = outline_.nodes[node.parent];
      parent.grade = combine(parent.grade, node.grade);
      for (const auto& [cause, standing] : node.causes) parent.causes[cause] = std::max(parent.causes[cause], standing);
      parent.consequences.insert(node.consequences.begin(), node.consequences.end());
      parent.nodes += node.nodes;
      parent.real_nodes += node.real_nodes;
      parent.files += std::max<std::size_t>(node.files, node.difference->role == Difference::Role::file ? 1 : 0);
    }
  }

  Outline outline_;
  std::set<std::size_t> listed_;
  std::unordered_map<std::string, std::size_t> anchor_uses_;
};

}  // namespace

Outline outline_of(const Difference& root, const Explanation& explanation) {
  return Outliner(explanation).run(root, explanation.verdict);
}

std::string own_cause_names(const OutlineNode& node) {
  std::string names;
  for (const Cause cause : node.own_causes) names.append(names.empty() ? "" : " ").append(name_of(cause));
  return names;
}

}  // namespace diffcause
