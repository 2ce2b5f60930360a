#include "report/explanation_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <span>

#include "io/text.h"
#include "model/wording.h"
#include "report/escape.h"
#include "report/phrases.h"
#include "report/review_text.h"

namespace diffcause {
namespace {

constexpr std::size_t screen_lines = 46;
constexpr std::size_t screen_width = 116;
constexpr std::size_t longest_name = 60;
constexpr std::size_t most_real_places = 3;
constexpr std::size_t most_version_lines = 4;
constexpr std::size_t most_rules = 6;

std::string file_name(std::string_view file, const Explanation& explanation) {
  const std::string shown = visible(as_one_line(std::string(name_or_input(file, explanation))));
  return cut_to(shown, shown.size() - std::min(shown.size(), longest_name), longest_name + 4);
}

std::string place_name(const Place& place, const Explanation& explanation) {
  return file_name(place.file(), explanation) +
         (place.where.empty() ? "" : fmt::format(" ({})", cut_to(visible(place.where), 0, longest_name)));
}

std::string functions_line(const std::vector<ChangedFunction>& functions) {
  std::string line = fmt::format("  {}:", count_of(functions.size(), "function"));
  for (auto function = functions.begin(); function != functions.end() && line.size() <= screen_width; ++function) {
    line += fmt::format("{} {}", function == functions.begin() ? "" : ",", visible(function->name));
    if (function->change != "changed") line += fmt::format(" ({})", function->change);
  }
  return cut_to(line, 0, screen_width - 3);
}

std::string version_change(const Version& version) {
  const auto side = [](const std::string& text) {
    return text.empty() ? "none" : cut_to(visible(as_one_line(text)), 0, longest_name * 2 / 3);
  };
  return fmt::format("{} {} -> {}", cut_to(visible(as_one_line(version.name)), 0, longest_name), side(version.left),
                     side(version.right));
}

std::string version_line(const VersionReport& report, const Explanation& explanation) {
  const std::string& habit = report.version.inferred_from;
  return fmt::format("{}, {} in {}", version_change(report.version),
                     habit.empty() ? "recorded" : "to judge by " + habit, file_name(report.file, explanation));
}

/// As many as fit on one line, from the one at `first` on.
std::string further_versions(const std::vector<VersionReport>& versions, std::size_t first) {
  std::string line = "  Also: " + version_change(versions[first].version);
  for (std::size_t i = first + 1; i < versions.size(); ++i) {
    const std::string next = ", " + version_change(versions[i].version);
    const std::string rest = fmt::format(", and {} more", versions.size() - i);
    if (line.size() + next.size() + rest.size() > screen_width) return line + rest;
    line += next;
  }
  return line;
}

std::string accounts_line(const std::vector<Count>& accounts) {
  std::string line;
  for (const Count& account : accounts)
    line += (line.empty() ? "  Accounts for: " : ", ") + count_of(account.count, account.what);
  return line + ".";
}

using PlaceSpan = std::span<const Places::value_type>;

/// The files that need a fix of their own. They come first.
PlaceSpan own_files(const DiagnosisReport& report) {
  const auto is_own = [](const Place& place) { return place.accounted_by == nullptr; };
  return {report.files.begin(), std::ranges::partition_point(report.files, is_own)};
}

std::string summary(const DiagnosisReport& report, const Explanation& explanation) {
  if (!report.versions.empty()) return version_line(report.versions.front(), explanation);
  const std::size_t count = own_files(report).size();
  const Place& first = report.files.front();
  if (report.diagnosis->cause == Cause::debug_info_only) {
    return count == 1 ? file_name(first.file(), explanation) + " has equal code and data."
                      : fmt::format("{} files have equal code and data: {}, and {} more", count,
                                    file_name(first.file(), explanation), count - 1);
  }
  const std::string name = place_name(first, explanation);
  return count == 1 ? name : fmt::format("{}: {}, and {} more", count_of(count, "file"), name, count - 1);
}

Standing own_standing(const DiagnosisReport& report) { return report.files.front().get().ruling.standing; }

/// Ends the first line of a diagnosis. Triage reads it back.
std::string standing_note(const DiagnosisReport& report) {
  if (own_standing(report) != Standing::harmless)
    return own_standing(report) == Standing::unproven ? " [unproven]" : "";
  std::set<Ground> grounds;
  for (const Place& place : own_files(report)) grounds.insert(place.ruling.ground.value_or(Ground::inert));
  std::string note;
  for (const Ground ground : grounds) note.append(note.empty() ? " [harmless: " : ", ").append(name_of(ground));
  return note + "]";
}

using Lines = StyledLines;

Lines reason_lines(const Place& place) {
  if (place.ruling.standing == Standing::harmless || place.ruling.why.empty()) return {};
  return {{"  Why: " + cut_to(visible(as_one_line(std::string(place.ruling.why.view()))), 0, screen_width - 11) + "."}};
}

Lines value_lines(const Place& place) {
  if (place.is_opaque) return {};
  const std::string left = visible(as_one_line(place.left));
  const std::string right = visible(as_one_line(place.right));
  const std::size_t shared = common_prefix_size(left, right);
  const std::size_t start = shared > screen_width * 2 / 3 ? shared - screen_width / 3 : 0;
  Lines lines;
  if (!left.empty()) lines.push_back({"  - " + cut_to(left, start, screen_width - 10), "31"});
  if (!right.empty()) lines.push_back({"  + " + cut_to(right, start, screen_width - 10), "32"});
  return lines;
}

std::string suspect_line(const std::vector<Suspect>& suspects) {
  if (suspects.empty()) return "  At:  no suspect";
  const Suspect& best = suspects.front();
  const std::string place = fmt::format("  At:  {}:{}  ", visible(best.file), best.line);
  return place + cut_to(visible(trim(best.text)), 0, screen_width - 3 - std::min(place.size(), screen_width / 2));
}

/// Cause by cause, but what accounts for other changes comes first, and takes their place.
std::vector<const DiagnosisReport*> in_order(const Explanation& explanation) {
  std::vector<const DiagnosisReport*> reports;
  for (const CauseReport& cause : explanation.causes)
    std::ranges::copy(diagnoses_of(cause.cause, explanation), std::back_inserter(reports));
  std::erase_if(reports, [](const DiagnosisReport* report) { return report->accounted_by != nullptr; });
  std::ranges::stable_partition(reports, [](const DiagnosisReport* report) {
    return report->standing == Standing::real && !(report->accounts_for.empty() && report->versions.empty());
  });
  return reports;
}

/// Gathers all that could be said, and then keeps what matters most and fits on one screen.
class Screen {
 public:
  explicit Screen(const Explanation& explanation) : explanation_(explanation) {
    add(Need::always, {{headline(explanation), explanation.verdict == Verdict::real_change ? "1;31" : "1"}});
    if (explanation.review.only_records_differ) add(Need::always, {{std::string(only_records_sentence)}});
    if (!explanation.causes.empty()) add(Need::always, {{""}});
    std::set<Cause> shown;
    for (const DiagnosisReport* report : in_order(explanation)) {
      const bool leads_its_cause = shown.insert(report->diagnosis->cause).second;
      if (!explanation.review.versions) {
        add_diagnosis(*report, leads_its_cause);
      } else if (leads_its_cause) {
        add(Need::always, {title_line(*report)});
      }
    }
    const std::size_t after_diagnoses = parts_.size();
    add_ending();
    if (explanation.review.versions) add_review();
    if (const std::size_t left_out = choose(); left_out > 0) {
      const StyledLine note{fmt::format("And {} more, which --explain-json lists.", left_out)};
      parts_.insert(parts_.begin() + static_cast<std::ptrdiff_t>(after_diagnoses), {.lines = {note}, .is_shown = true});
    }
  }

  void write(bool colour, Output& out) const {
    for (const Part& part : parts_) {
      if (part.is_shown) write_styled(part.lines, colour, out);
    }
  }

 private:
  /// In the order in which room is given.
  enum class Need { always, doubt, diagnosis, fix, story, values, further_place };

  struct Part {
    Need need = Need::always;
    Lines lines;
    std::size_t parent = 0;  ///< it is shown only if that part is
    bool is_diagnosis = false;
    bool is_shown = false;
  };

  void add(Need need, Lines lines, std::size_t parent = 0) { parts_.push_back({need, std::move(lines), parent}); }

  [[nodiscard]] StyledLine title_line(const DiagnosisReport& report) const {
    return {fmt::format("{:<16} {}{}", name_of(report.diagnosis->cause), summary(report, explanation_),
                        standing_note(report)),
            own_standing(report) == Standing::harmless ? "" : "1"};
  }

  /// Another version needs no fix, so what a reviewer asks first takes the room, above a line for each cause.
  void add_review() {
    std::size_t room = screen_lines - 1;
    for (const Part& part : parts_) room -= std::min(room, part.lines.size());
    const auto after_headline = parts_.begin() + (explanation_.review.only_records_differ ? 3 : 2);
    parts_.insert(after_headline, {.lines = review_highlights(explanation_, room, screen_width)});
  }

  void add_diagnosis(const DiagnosisReport& report, bool leads_its_cause) {
    const Diagnosis& diagnosis = *report.diagnosis;
    const Standing standing = own_standing(report);
    const bool is_harmless = standing == Standing::harmless;
    const std::size_t title = parts_.size();
    const Need title_need = is_harmless ? Need::diagnosis : Need::doubt;
    add(leads_its_cause ? Need::always : title_need, {title_line(report)});
    parts_.back().is_diagnosis = true;

    const Need evidence = is_harmless ? Need::values : standing == Standing::real ? Need::doubt : Need::story;
    if (report.versions.empty()) {
      add_places(report, evidence, title);
    } else {
      add_versions(report, evidence, title);
    }
    if (!report.accounts_for.empty()) add(Need::doubt, {{accounts_line(report.accounts_for)}}, title);
    const auto is_functions = [](const Count& account) { return account.what == "function"; };
    if (!names_functions_ && ((diagnosis.cause == Cause::code && explanation_.functions.size() > 1) ||
                              std::ranges::any_of(report.accounts_for, is_functions))) {
      add(evidence, {{functions_line(explanation_.functions)}}, title);
      names_functions_ = true;
    }
    // Triage reads the id back.
    if (diagnosis.id != name_of(diagnosis.cause))
      add(Need::fix, {{fmt::format("  How: {} ({})", diagnosis.what, diagnosis.id)}}, title);
    if (!diagnosis.fix.empty()) add(Need::fix, {{"  Fix: " + diagnosis.fix}}, title);
    if (explanation_.has_source)
      add(report.suspects.empty() ? Need::values : Need::fix, {{suspect_line(report.suspects)}}, title);
  }

  void add_places(const DiagnosisReport& report, Need evidence, std::size_t title) {
    const PlaceSpan files = own_files(report);
    if (report.diagnosis->cause != Cause::debug_info_only) add(evidence, value_lines(files.front()), title);
    add(evidence, reason_lines(files.front()), title);
    // Few files leave room for further places in them.
    std::vector<const Place*> shown = {&files.front().get()};
    for (const Place& place : files.size() >= most_real_places ? files : PlaceSpan(report.places)) {
      if (shown.size() == most_real_places || place.ruling.standing == Standing::harmless ||
          place.accounted_by != nullptr)
        break;
      const auto is_like = [&](const Place* other) {
        return other->file() == place.file() &&
               (place.is_opaque || (other->left == place.left && other->right == place.right));
      };
      if (std::ranges::any_of(shown, is_like)) continue;
      Lines lines = place.is_opaque ? reason_lines(place) : value_lines(place);
      if (place.file() != shown.back()->file() || place.where != shown.back()->where)
        lines.insert(lines.begin(), {"  " + place_name(place, explanation_)});
      add(Need::further_place, std::move(lines), title);
      shown.push_back(&place);
    }
  }

  void add_versions(const DiagnosisReport& report, Need evidence, std::size_t title) {
    const std::vector<VersionReport>& versions = report.versions;
    for (std::size_t i = 1; i < std::min(versions.size(), most_version_lines); ++i) {
      const bool is_last = i + 1 == most_version_lines && versions.size() > most_version_lines;
      add(evidence, {{is_last ? further_versions(versions, i) : "  Also: " + version_line(versions[i], explanation_)}},
          title);
    }
    if (own_standing(report) == Standing::unproven) add(evidence, reason_lines(report.files.front()), title);
  }

  void add_acceptances() {
    const std::vector<Acceptance>& all = explanation_.acceptances;
    if (all.empty()) return;
    Lines lines = {{"The policy accepts:"}};
    for (const auto& [rule, places, file] : std::span(all).first(std::min(all.size(), most_rules))) {
      const std::string what = places == 0   ? "nothing"
                               : places == 1 ? file_name(file, explanation_)
                                             : fmt::format("{} and {} more", file_name(file, explanation_), places - 1);
      const std::string why = rule->reason.empty() ? "" : ": " + visible(as_one_line(rule->reason));
      lines.push_back({cut_to(fmt::format("  by line {}, {}{}", rule->line, what, why), 0, screen_width - 3)});
    }
    if (all.size() > most_rules)
      lines.push_back(
          {fmt::format("  by {}, which --explain-json lists", count_of(all.size() - most_rules, "more rule"))});
    add(Need::always, std::move(lines));
  }

  void add_ending() {
    if (!explanation_.consequences.empty() || !explanation_.unexamined.empty() || !explanation_.acceptances.empty())
      add(Need::always, {{""}});
    if (!explanation_.consequences.empty()) add(Need::always, {{consequences_sentence(explanation_)}});
    add_acceptances();
    if (explanation_.unexamined.empty()) return;
    const Unexamined& first = explanation_.unexamined.front();
    add(Need::always,
        {{fmt::format("Not fully examined: {}. The first is {}:", count_of(explanation_.unexamined.size(), "place"),
                      file_name(first.file, explanation_))},
         {"  " + cut_to(visible(first.why), 0, screen_width - 5)}});
  }

  /// Returns how many diagnoses found no room. One line is kept free to say so.
  std::size_t choose() {
    std::vector<Part*> by_need;
    by_need.reserve(parts_.size());
    for (Part& part : parts_) by_need.push_back(&part);
    std::ranges::stable_sort(by_need, std::less(), &Part::need);
    std::size_t room = screen_lines - 1;
    std::size_t left_out = 0;
    for (Part* part : by_need) {
      part->is_shown = part->lines.size() <= room && (part->parent == 0 || parts_[part->parent].is_shown);
      if (part->is_shown) room -= part->lines.size();
      if (part->is_diagnosis && !part->is_shown) ++left_out;
    }
    return left_out;
  }

  const Explanation& explanation_;
  std::vector<Part> parts_;
  bool names_functions_ = false;
};

}  // namespace

void write_explanation_text(const Explanation& explanation, bool colour, Output& out) {
  Screen(explanation).write(colour, out);
}

}  // namespace diffcause
