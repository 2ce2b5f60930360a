#include "explain/explanation.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "catalogue/catalogue.h"
#include "explain/accounts.h"
#include "explain/judge.h"
#include "explain/situation.h"
#include "explain/versions.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_evidence = 400;
constexpr std::size_t most_places = 10'000;

std::string where_of(const Claim& claim) {
  const Difference& node = *claim.at.node;
  const std::string& field = claim.at.change().name;
  std::string view(view_name(claim));
  if (claim.at.part != nullptr && claim.at.part != &node && claim.file->is_compiled())
    return std::string(short_title(*claim.at.part)).append(", ").append(field.empty() ? view : field);
  if (field.empty()) return view;
  if (node.role != Difference::Role::view && !view.empty()) return view + ", " + field;
  return node.name.empty() ? field : view;
}

/// Why a file was compared as plain bytes, if the claim is about those.
std::string why_unread(const Claim& claim) {
  const Difference& node = *claim.file->node;
  if (!claim.is(Cause::content) || claim.at.node != &node || node.rows != Difference::Rows::xxd) return {};
  if (node.format.empty()) return "the format of this file is unknown, so its bytes were compared";
  if (node.gaps.empty() || node.gaps.front().reason != Gap::Reason::limit) return {};
  const std::string_view sentence = trim_end(node.gaps.front().why, ".");
  return lower_case(sentence.substr(0, 1)).append(sentence.substr(1));
}

std::string renamed_file(const Claim& claim) {
  const Change& change = claim.at.change();
  const bool is_rename = !change.member.empty() && change.name == "name" && change.right;
  return is_rename ? claim.file->inside.left + std::string(without_dot(*change.right)) : "";
}

Place place_of(const Claim& claim, std::shared_ptr<const FileNames> names) {
  const Change& change = claim.at.change();
  // Of long values, keep the part around the span, or where they start to differ.
  const auto excerpt = [&claim](const std::optional<std::string>& value, std::string_view span) {
    if (!value) return std::string();
    const std::size_t at = position_in(*value, span) + common_prefix_size(claim.values.left, claim.values.right);
    const std::size_t start = at > longest_evidence / 2 ? at - longest_evidence / 4 : 0;
    return std::string(trim_end(std::string_view(*value).substr(start, longest_evidence), "\n"));
  };
  Place place{std::move(names),
              change.member,
              where_of(claim),
              excerpt(change.left, claim.values.left),
              excerpt(change.right, claim.values.right),
              claim.ruling};
  if (std::string why = why_unread(claim); !why.empty()) {
    place.ruling.why = std::move(why);
    place.is_opaque = change.kind != Kind::text || !std::ranges::all_of(place.left + place.right, is_printable_ascii);
  }
  place.accounted_by = claim.accounted_by;
  place.renamed_file = renamed_file(claim);
  place.accepted_by = claim.accepted_by;
  for (const Passage& passage : change.sites.left.reading) {
    if (passage.key.view().find("%s") != std::string::npos) place.printed_by = passage.key;
  }
  return place;
}

using Claims = std::vector<const Claim*>;

Standing standing_of(const Claim* claim) { return claim->ruling.standing; }

void put_gravest_first(Claims& claims) {
  std::ranges::stable_sort(claims, std::greater(), [](const Claim* claim) {
    return std::pair(standing_of(claim), claim->accepted_by == nullptr);
  });
}

/// The gravest claim of each file and member. `claims` has the gravest first.
Claims one_for_each_file(const Claims& claims) {
  std::unordered_map<const ChangedFile*, std::unordered_set<std::string_view>> seen;
  Claims kept;
  for (const Claim* claim : claims) {
    if (seen[claim->file].insert(claim->at.change().member).second) kept.push_back(claim);
  }
  return kept;
}

std::vector<Count> accounts_of(const Claims& claims) {
  std::map<Matter, std::size_t> counts;
  std::set<std::pair<Matter, const void*>> seen;
  for (const Claim* claim : claims) {
    const Matter matter = matter_of(*claim);
    const void* unit = is_whole_file(matter) ? static_cast<const void*>(claim->file) : &claim->at.change();
    if (seen.emplace(matter, unit).second) counts[matter] += std::max<std::size_t>(claim->at.node->functions.size(), 1);
  }
  std::vector<Count> accounts;
  accounts.reserve(counts.size());
  for (const auto& [matter, count] : counts) accounts.push_back({std::string(name_of(matter)), count});
  return accounts;
}

class Tally {
 public:
  explicit Tally(std::deque<Place>& places) : all_places_(places) {}

  void add(const JudgedFile& file) {
    for (const Claim& claim : file.claims) {
      if (const auto* consequence = std::get_if<Consequence>(&claim.finding)) {
        add_consequence(*consequence, claim);
        continue;
      }
      const Cause cause = std::get<Cause>(claim.finding);
      diagnoses_[{cause, claim.diagnosis->id}].push_back(&claim);
      causes_[cause].push_back(&claim);
      if (claim.accounted_by != nullptr) accounted_[claim.accounted_by].push_back(&claim);
    }
  }

  void finish(Explanation& explanation) {
    add_diagnoses(explanation);
    add_causes(explanation);
    for (auto& [what, report] : consequences_) explanation.consequences.push_back(std::move(report));
  }

  /// Of its place, if that is among the files of a diagnosis.
  [[nodiscard]] std::optional<std::size_t> id_of(const Claim& claim) const {
    const auto found = known_.find(&claim);
    return found != known_.end() && found->second.is_file ? std::optional(found->second.place->id) : std::nullopt;
  }

 private:
  struct Known {
    Place* place = nullptr;
    bool is_file = false;
  };

  Place new_place(const Claim& claim) {
    std::shared_ptr<const FileNames>& names = names_[claim.file];
    if (!names) names = std::make_shared<const FileNames>(static_cast<const FileNames&>(*claim.file));
    return place_of(claim, names);
  }

  Places places_of(std::span<const Claim* const> claims) {
    Places places;
    places.reserve(claims.size());
    for (const Claim* claim : claims) {
      Known& known = known_[claim];
      if (known.place == nullptr) known.place = &all_places_.emplace_back(new_place(*claim));
      places.emplace_back(*known.place);
    }
    return places;
  }

  void add_causes(Explanation& explanation) {
    for (auto& [cause, claims] : causes_) {
      put_gravest_first(claims);
      const Claim& first = *claims.front();
      CauseReport report{cause, standing_of(&first),
                         (first.accounted_by != nullptr ? first.accounted_by : first.diagnosis)->fix};
      report.places = places_of(one_for_each_file(claims));
      explanation.causes.push_back(std::move(report));
    }
    std::ranges::stable_sort(explanation.causes, std::greater(), &CauseReport::standing);
  }

  void add_diagnoses(Explanation& explanation) {
    std::size_t next_id = 0;
    for (auto& [key, claims] : diagnoses_) {
      put_gravest_first(claims);
      const std::size_t count = std::min(claims.size(), most_places);
      DiagnosisReport report{claims.front()->diagnosis, standing_of(claims.front()), {}, claims.size() - count};
      std::ranges::stable_partition(claims, [](const Claim* claim) { return claim->accounted_by == nullptr; });
      report.accounted_by = claims.front()->accounted_by;
      report.accounts_for = accounts_of(accounted_[report.diagnosis]);
      for (auto& [version, file] : versions_in(claims))
        report.versions.push_back({std::move(version), file->path, file->full_names.left});
      report.places = places_of(std::span(claims).first(count));
      const Claims gravest = one_for_each_file(claims);
      report.files = places_of(gravest);
      for (const Claim* claim : gravest) {
        Known& known = known_[claim];
        known.place->id = next_id++;
        known.is_file = true;
      }
      explanation.diagnoses.push_back(std::move(report));
    }
    std::ranges::stable_sort(explanation.diagnoses, std::greater(), &DiagnosisReport::standing);
  }

  void add_consequence(Consequence what, const Claim& claim) {
    ConsequenceReport& report = consequences_.try_emplace(what, ConsequenceReport{what}).first->second;
    report.verified = report.verified && claim.is_verified;
    if (++report.count > most_places) return;
    ConsequencePlace& place = report.places.emplace_back(ConsequencePlace{new_place(claim), claim.is_verified});
    if (claim.parent != nullptr) place.parent.emplace(std::get<Cause>(claim.parent->finding), new_place(*claim.parent));
  }

  std::deque<Place>& all_places_;
  std::unordered_map<const Claim*, Known> known_;
  std::unordered_map<const ChangedFile*, std::shared_ptr<const FileNames>> names_;
  std::map<Cause, Claims> causes_;
  std::map<std::pair<Cause, std::string_view>, Claims> diagnoses_;
  std::map<const Diagnosis*, Claims> accounted_;
  std::map<Consequence, ConsequenceReport> consequences_;
};

void add_functions(const ChangedFile& file, std::vector<ChangedFunction>& functions) {
  std::shared_ptr<const Path> path;
  for (const Located& at : file.changes) {
    if (at.node->role != Difference::Role::function && at.node->functions.empty()) continue;
    if (!path) path = std::make_shared<const Path>(file.path);
    for (const ListedFunction& function : at.node->functions)
      functions.push_back({path, function.name, function.change});
    const std::string_view how = !at.change().left ? "added" : !at.change().right ? "removed" : "changed";
    if (at.index == 0 && at.node->functions.empty()) functions.push_back({path, at.node->left_title, how});
  }
}

/// Only a rule with a path accepts a real change, and a file may not be renamed out of its reach.
const Rule* rule_for(const Claim& claim, std::span<const Rule> rules) {
  if (rules.empty() || !claim.is_cause()) return nullptr;
  const std::string name = claim.file->full_name_for(claim.at.change().member);
  const std::string other_name = renamed_file(claim);
  const auto found = std::ranges::find_if(rules, [&](const Rule& rule) {
    if (!rule.covers(*claim.diagnosis)) return false;
    if (rule.paths.empty()) return !claim.is_real();
    return rule.reaches(*claim.file, name) && (other_name.empty() || rule.reaches(*claim.file, other_name));
  });
  return found != rules.end() ? &*found : nullptr;
}

/// What the views of a format do not show could be any `content`. No rule accepts damage, or a limit.
void add_unexamined(const ChangedFile& file, std::span<const Rule> rules, std::vector<Unexamined>& all) {
  for (const Gap& gap : file.gaps) {
    all.push_back({file.path, gap.why, file.full_names.left, gap.reason});
    const auto rule = std::ranges::find_if(rules, [&](const Rule& candidate) {
      return gap.reason == Gap::Reason::partial && candidate.reaches(file, file.full_names.left) &&
             candidate.covers(catalogue().diagnoses.at(Cause::content).back());
    });
    if (rule != rules.end() && std::erase(file.node->gaps, gap) != 0) all.back().accepted_by = &*rule;
  }
}

void count_acceptances(std::span<const Rule> rules, Explanation& explanation) {
  if (rules.empty()) return;
  const auto count = [&](const Rule* rule, const std::string& file) {
    if (rule == nullptr) return;
    Acceptance& acceptance = explanation.acceptances.at(std::distance(rules.data(), rule));
    if (acceptance.places++ == 0) acceptance.first_file = file;
  };
  for (const DiagnosisReport& report : explanation.diagnoses) {
    for (const Place& place : report.files) count(place.accepted_by, place.file());
  }
  for (const Unexamined& gap : explanation.unexamined) count(gap.accepted_by, gap.file);
}

Verdict verdict_of(const Explanation& explanation) {
  const Standing gravest = explanation.causes.empty() ? Standing::harmless : explanation.causes.front().standing;
  if (gravest == Standing::real) return Verdict::real_change;
  if (!explanation.unexamined.empty()) return Verdict::incomplete;
  return gravest == Standing::unproven ? Verdict::unproven : Verdict::noise_only;
}

}  // namespace

Path Place::path() const {
  Path whole = names->path;
  if (!member.empty()) whole.push_back(member);
  return whole;
}

std::vector<const DiagnosisReport*> diagnoses_of(Cause cause, const Explanation& explanation) {
  std::vector<const DiagnosisReport*> found;
  for (const DiagnosisReport& report : explanation.diagnoses) {
    if (report.diagnosis->cause == cause) found.push_back(&report);
  }
  return found;
}

Deadline deadline_for_explaining(std::optional<std::chrono::seconds> timeout) {
  return timeout ? Deadline(*timeout + std::max(std::chrono::seconds(1), *timeout / 10)) : Deadline();
}

Explanation explain(Difference& root, const Deadline& deadline, std::span<const Rule> rules) {
  Explanation explanation{root.left_title, root.right_title};
  for (const Rule& rule : rules) explanation.acceptances.push_back({&rule});
  if (root.empty() && root.gaps.empty()) return explanation;

  std::deque<ChangedFile> files = changed_files(root);
  std::vector<JudgedFile> judged = judge(files, deadline);
  Tally tally(*explanation.places);
  for (JudgedFile& file : judged) {
    for (Claim& claim : file.claims) claim.accepted_by = rule_for(claim, rules);
    tally.add(file);
    add_functions(*file.file, explanation.functions);
    add_unexamined(*file.file, rules, explanation.unexamined);
  }
  tally.finish(explanation);
  for (JudgedFile& file : judged) {
    for (const Claim& claim : std::exchange(file.claims, {})) {
      std::vector<Mark>& marks = claim.at.node->marks;
      if (marks.empty()) marks.reserve(claim.at.node->changes.size());
      marks.push_back(
          {claim.at.index, claim.finding, claim.ruling.standing, tally.id_of(claim), claim.accepted_by != nullptr});
    }
  }
  // The inputs differ, so something must account for that.
  if (explanation.causes.empty() && explanation.unexamined.empty()) {
    const Places places = {explanation.places->emplace_back(
        Place{.names = std::make_shared<const FileNames>(), .where = "no cause was found"})};
    explanation.causes.push_back({.cause = Cause::content, .places = places});
    explanation.diagnoses.push_back({.diagnosis = &catalogue().diagnoses.at(Cause::content).back(),
                                     .standing = Standing::real,
                                     .places = places,
                                     .files = places});
  }
  count_acceptances(rules, explanation);
  explanation.verdict = verdict_of(explanation);
  return explanation;
}

}  // namespace diffcause
