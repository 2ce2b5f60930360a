#include "explain/explanation.h"

#include <algorithm>
#include <map>

#include "explain/advice.h"
#include "explain/judge.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_evidence = 400;

/// A section's name says more than the command that dumps it.
std::string where_of(const Located& change, const ChangedFile& file) {
  const std::string_view title = change.node == file.node ? "" : std::string_view(change.node->left_title);
  if (change.node->role != Difference::Role::view && change.node != file.node && !change.fact.name.empty())
    return std::string(title) + ", " + change.fact.name;
  if (const std::size_t option = title.find("-dump="); option != std::string_view::npos) {
    return std::string(trim_end(title.substr(option + 6), " {}"));
  }
  return change.fact.name.empty() ? std::string(trim_end(title, " {}")) : change.fact.name;
}

Place place_of(const Judged& judged, const ChangedFile& file) {
  const Change& fact = judged.change->fact;
  const std::string_view left = fact.left ? trim_end(*fact.left, "\n") : "";
  const std::string_view right = fact.right ? trim_end(*fact.right, "\n") : "";
  // Of long values, keep the part where they start to differ.
  const std::size_t shared = common_prefix_size(left, right);
  const std::size_t start = shared > longest_evidence / 2 ? shared - longest_evidence / 4 : 0;
  Place place{file.path, where_of(*judged.change, file), std::string(left.substr(start, longest_evidence)),
              std::string(right.substr(start, longest_evidence)), judged.finding.harmless};
  if (!fact.member.empty()) place.path.push_back(fact.member);
  return place;
}

class Tally {
 public:
  void add(const ChangedFile& file, const std::vector<Judged>& all) {
    // One place for each cause and member; a real change takes the place of a harmless one.
    std::map<std::pair<Cause, std::string_view>, std::size_t> seen;
    for (const Judged& judged : all) {
      if (const auto* consequence = std::get_if<Consequence>(&judged.finding.what)) {
        ++consequences_[*consequence];
        continue;
      }
      const Cause cause = std::get<Cause>(judged.finding.what);
      CauseReport& report = causes_[cause];
      if (report.places.empty()) report = {.cause = cause, .advice = advice_for(cause, file, judged.change->fact)};
      const auto [entry, is_new] = seen.try_emplace({cause, judged.change->fact.member}, report.places.size());
      if (is_new) {
        report.places.push_back(place_of(judged, file));
      } else if (report.places[entry->second].harmless && !judged.finding.harmless) {
        report.places[entry->second] = place_of(judged, file);
      }
    }
  }

  void finish(Explanation& explanation) {
    for (auto& [cause, report] : causes_) {
      std::ranges::stable_sort(report.places, {}, &Place::harmless);
      report.harmless = report.places.front().harmless;
      explanation.causes.push_back(std::move(report));
    }
    std::ranges::stable_sort(explanation.causes, {}, &CauseReport::harmless);
    for (const auto& [what, count] : consequences_) {
      const bool verified = what == Consequence::checksum || what == Consequence::size;
      explanation.consequences.push_back({what, count, verified});
    }
  }

 private:
  std::map<Cause, CauseReport> causes_;
  std::map<Consequence, std::size_t> consequences_;
};

Verdict verdict_of(const Explanation& explanation) {
  if (!std::ranges::all_of(explanation.causes, &CauseReport::harmless)) return Verdict::real_change;
  return explanation.unexamined.empty() ? Verdict::noise_only : Verdict::incomplete;
}

}  // namespace

Explanation explain(const Difference& root) {
  Explanation explanation{root.left_title, root.right_title};
  if (root.empty() && root.gaps.empty()) return explanation;

  const std::deque<ChangedFile> files = changed_files(root);

  Tally tally;
  for (const JudgedFile& judged : judge(files)) {
    const ChangedFile& file = *judged.file;
    tally.add(file, judged.findings);
    for (const auto& [fact, node] : file.changes) {
      if (node->role != Difference::Role::function) continue;
      explanation.functions.push_back({file.path, node->left_title,
                                       !fact.left    ? "added"
                                       : !fact.right ? "removed"
                                                     : "changed"});
    }
    for (const std::string& gap : file.gaps) explanation.unexamined.push_back({file.path, gap});
  }
  tally.finish(explanation);
  // Consequences need something to follow from.
  if (explanation.causes.empty() && explanation.unexamined.empty()) {
    explanation.causes.push_back({.cause = Cause::content, .places = {{.where = "no cause was found"}}});
  }
  explanation.verdict = verdict_of(explanation);
  return explanation;
}

}  // namespace diffcause
