#include "report/html/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/html/cut_rows.h"
#include "report/html/markup.h"
#include "report/html/review_html.h"
#include "report/phrases.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_name = 200;
/// A function takes far less room in the summary than a place, which has its values.
constexpr std::size_t functions_per_place = 25;

std::string short_name(std::string_view name) {
  if (name.starts_with("./") && name.size() > 2) name.remove_prefix(2);
  return html_excerpt(name, longest_name);
}

std::string sentence_for(const Explanation& explanation) {
  const std::size_t count = explanation.causes.size();
  const auto with = [&explanation](Standing standing) {
    return static_cast<std::size_t>(std::ranges::count(explanation.causes, standing, &CauseReport::standing));
  };
  const std::size_t unproven = with(Standing::unproven);
  const std::size_t harmless = with(Standing::harmless);
  switch (explanation.verdict) {
    case Verdict::identical: return "The inputs are identical.";
    case Verdict::noise_only:
      return fmt::format("{} account{} for every difference.", count_of(count, "cause"), count == 1 ? "s" : "");
    case Verdict::unproven: return unproven_sentence(explanation);
    case Verdict::incomplete: return "No real change was found, but not everything was examined.";
    case Verdict::real_change: break;
  }
  if (const auto& versions = explanation.review.versions)
    return fmt::format("Another version: {} → {}.", short_name(versions->left), short_name(versions->right));
  return fmt::format("{} of real change{}{}.", count_of(with(Standing::real), "cause"),
                     unproven == 0 ? "" : fmt::format(", {} unproven", unproven),
                     harmless == 0 ? "" : fmt::format(", and {} of noise", harmless));
}

std::string ruling_note(const Ruling& ruling) {
  if (ruling.ground) return fmt::format(" (harmless, {}: {})", name_of(*ruling.ground), ruling.why.view());
  return ruling.why.empty() ? "" : fmt::format(" ({}: {})", name_of(ruling.standing), ruling.why.view());
}

std::string suspect_html(const Suspect& suspect) {
  std::string html = fmt::format("<p class=fix><b>At</b> <code>{}:{}</code> <small>{}</small></p><div class=source>",
                                 html_text(suspect.file), suspect.line, html_text(suspect.why));
  std::size_t number = suspect.context_line;
  for (const std::string& line : suspect.context) {
    html += fmt::format("<div{}><span>{}</span><code>{}</code></div>", number == suspect.line ? " class=suspect" : "",
                        number, html_excerpt(line, longest_name));
    ++number;
  }
  return html + "</div>";
}

class CausesWriter {
 public:
  CausesWriter(const Explanation& explanation, const Outline& outline, std::size_t most_places, const LinkTo& link_to)
      : explanation_(explanation), outline_(outline), most_places_(most_places), link_to_(link_to) {}

  std::string run() {
    html_ = "<section class=causes aria-label=Causes>";
    for (const DiagnosisReport& report : explanation_.diagnoses) {
      if (report.standing != Standing::harmless) add_diagnosis(report);
    }
    add_unexamined();
    for (const DiagnosisReport& report : explanation_.diagnoses) {
      if (report.standing == Standing::harmless) add_diagnosis(report);
    }
    add_consequences();
    html_ += "</section>\n";
    if (!explanation_.review.versions) return html_;
    return review_html(explanation_, outline_, most_places_, link_to_) +
           "<details class=by-cause><summary>The same by cause</summary>" + html_ + "</details>\n";
  }

 private:
  using Item = std::function<std::string(std::size_t)>;

  /// The first `shown` items, and further ones behind a fold.
  void add_list(std::size_t count, std::size_t shown, std::string_view noun, const Item& item) {
    const std::size_t listed = std::min(count, most_places_);
    shown = std::min(shown, listed);
    for (std::size_t i = 0; i < shown; ++i) html_ += item(i);
    if (shown == count) return;
    html_ += fmt::format("<details><summary>{}</summary>",
                         count_of(count - shown, fmt::format("{}{}", shown > 0 ? "more " : "", noun)));
    for (std::size_t i = shown; i < listed; ++i) html_ += item(i);
    if (listed < count) html_ += fmt::format("<p>{} more: --explain-json lists all.</p>", count - listed);
    html_ += "</details>";
  }

  /// What the limits left out of the report gets no link.
  [[nodiscard]] std::string name_html(std::size_t node, std::string_view name) const {
    const std::string link = link_to_(node);
    return link.empty() ? fmt::format("<span>{}</span>", short_name(name))
                        : fmt::format("<a href='{}'>{}</a>", link, short_name(name));
  }

  [[nodiscard]] std::string link_html(std::size_t node, std::string_view name, std::string_view remark) const {
    return fmt::format("<p>{} <small>{}</small></p>", name_html(node, name), html_excerpt(remark, longest_name));
  }

  [[nodiscard]] std::string place_html(const Place& place) const {
    const auto node = outline_.places.find(place.id);
    return link_html(node == outline_.places.end() ? 0 : node->second, name_or_input(place.file(), explanation_),
                     place.where + ruling_note(place.ruling) +
                         (place.accepted_by != nullptr ? ", accepted: " + place.accepted_by->reason : "")) +
           values_html(place.left, place.right);
  }

  void add_diagnosis(const DiagnosisReport& report) {
    const Diagnosis& diagnosis = *report.diagnosis;
    html_ += fmt::format("<article class={0}><h2><a href='#cause={1}'>{1}</a> <small>{2}</small></h2><div>",
                         report.standing == Standing::harmless ? "noise" : name_of(report.standing),
                         name_of(diagnosis.cause), count_of(report.files.size(), "file"));
    add_list(report.files.size(), 1, "file", [&](std::size_t i) { return place_html(report.files[i]); });
    if (diagnosis.cause == Cause::code && &report == diagnoses_of(Cause::code, explanation_).front()) add_functions();
    if (diagnosis.id != name_of(diagnosis.cause)) {
      html_ += fmt::format("<p class=fix><b>How</b> {} <small>{}</small></p>", html_text(diagnosis.what), diagnosis.id);
    }
    if (!diagnosis.fix.empty() && !explanation_.review.versions)
      html_ += fmt::format("<p class=fix><b>Fix</b> {}</p>", html_text(diagnosis.fix));
    if (explanation_.has_source && report.suspects.empty()) html_ += "<p class=fix><b>At</b> no suspect</p>";
    add_list(report.suspects.size(), 1, "suspect", [&](std::size_t i) { return suspect_html(report.suspects[i]); });
    html_ += "</div></article>\n";
  }

  [[nodiscard]] std::vector<std::size_t> nodes_where(bool (*test)(const OutlineNode&)) const {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < outline_.nodes.size(); ++index) {
      if (test(outline_.nodes[index])) found.push_back(index);
    }
    return found;
  }

  [[nodiscard]] std::size_t file_around(std::size_t index) const {
    while (index != 0 && outline_.nodes[index].difference->role != Difference::Role::file)
      index = outline_.nodes[index].parent;
    return index;
  }

  [[nodiscard]] std::string_view title_of(std::size_t node) const { return outline_.nodes[node].left_title; }

  /// Each program gets an equal share of the room, so that a large one cannot push the others out.
  void add_functions() {
    const std::vector<std::size_t> found = nodes_where([](const OutlineNode& node) {
      return node.difference->role == Difference::Role::function && node.own_causes.contains(Cause::code);
    });
    if (found.empty()) return;
    std::map<std::size_t, std::vector<std::size_t>> by_program;
    for (const std::size_t function : found) by_program[file_around(function)].push_back(function);
    std::size_t room = most_places_ * functions_per_place;
    std::size_t programs_left = by_program.size();
    html_ += fmt::format("<details><summary>{} in {}</summary>", count_of(found.size(), "function"),
                         count_of(programs_left, "file"));
    for (const auto& [program, functions] : by_program) {
      if (room == 0) break;
      const std::size_t listed = std::min(functions.size(), --room / programs_left--);
      room -= listed;
      html_ += link_html(program, title_of(program), count_of(functions.size(), "function")) + "<p class=functions>";
      for (std::size_t i = 0; i < listed; ++i) html_ += name_html(functions[i], title_of(functions[i])) + ' ';
      if (listed < functions.size()) html_ += fmt::format("<small>and {} more</small>", functions.size() - listed);
      html_ += "</p>";
    }
    if (programs_left > 0) html_ += fmt::format("<p>{} more: --explain-json lists all.</p>", programs_left);
    html_ += "</details>";
  }

  void add_unexamined() {
    const std::vector<std::size_t> found =
        nodes_where([](const OutlineNode& node) { return !node.difference->gaps.empty(); });
    if (found.empty()) return;
    html_ += fmt::format("<article class=unexamined><h2>unexamined <small>{}</small></h2><div>",
                         count_of(found.size(), "place"));
    add_list(found.size(), 1, "place", [&](std::size_t i) {
      return link_html(found[i], title_of(file_around(found[i])),
                       outline_.nodes[found[i]].difference->gaps.front().why);
    });
    html_ += "</div></article>\n";
  }

  void add_consequences() {
    if (!explanation_.consequences.empty())
      html_ += fmt::format("<p class=follows>{}</p>", consequences_sentence(explanation_));
  }

  const Explanation& explanation_;
  const Outline& outline_;
  std::size_t most_places_;
  const LinkTo& link_to_;
  std::string html_;
};

}  // namespace

std::string verdict_html(const Explanation& explanation) {
  constexpr auto headlines =
      std::to_array<std::string_view>({"Identical", "Noise only", "Probably noise", "Incomplete", "Real change"});
  return fmt::format(
      "<header class={}><div><h1>{}</h1><p>{}</p></div>"
      "<div><code class=left>{}</code><code class=right>{}</code></div></header>\n",
      name_of(explanation.verdict), headlines.at(static_cast<std::size_t>(explanation.verdict)),
      sentence_for(explanation) +
          (explanation.review.only_records_differ ? " " + html_text(only_records_sentence) : ""),
      html_text(explanation.left), html_text(explanation.right));
}

std::string causes_html(const Explanation& explanation, const Outline& outline, std::size_t most_places,
                        const LinkTo& link_to) {
  return CausesWriter(explanation, outline, most_places, link_to).run();
}

}  // namespace diffcause
