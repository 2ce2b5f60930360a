#include "report/triage/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "import/load.h"
#include "io/errors.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Json = nlohmann::json;

constexpr std::size_t longest_sentence = 1000;
constexpr std::size_t most_causes = 100;
/// An explanation has one screen; this leaves room for warnings that a service stored with it.
constexpr std::size_t longest_head = 64 * 1024;

bool is_json(std::string_view text) { return trim(text).starts_with('{'); }

void add_cause(Findings& findings, std::string_view name, Standing standing, std::string_view advice) {
  static const Regex well_formed(R"(\A[a-z][a-z\d-]{0,39}\z)");
  if (!well_formed.found_in(name)) throw BadInput(fmt::format("'{}' is no name of a cause", name.substr(0, 40)));
  if (findings.causes.size() == most_causes) throw BadInput("it lists more causes than there are");
  const auto known = std::ranges::find(findings.causes, name, &Findings::Found::cause);
  if (known != findings.causes.end()) {
    known->standing = std::max(known->standing, standing);
  } else {
    findings.causes.push_back({std::string(name), standing, std::string(advice.substr(0, longest_sentence))});
  }
}

/// A file that contradicts itself gets the more cautious verdict.
Findings settled(Findings findings) {
  std::ranges::stable_sort(findings.causes, std::greater(), &Findings::Found::standing);
  const Standing gravest = findings.causes.empty() ? Standing::harmless : findings.causes.front().standing;
  const bool has_real = gravest == Standing::real;
  if ((findings.verdict == Verdict::identical) != findings.causes.empty() || findings.verdict == Verdict::incomplete ||
      (findings.verdict == Verdict::real_change && !has_real)) {
    findings.examined = false;
  }
  if (gravest == Standing::unproven) findings.verdict = std::max(findings.verdict, Verdict::unproven);
  if (!findings.examined) findings.verdict = std::max(findings.verdict, Verdict::incomplete);
  if (has_real) findings.verdict = Verdict::real_change;
  return findings;
}

/// The document, if it is of our `kind`. A report without the key is not parsed here.
std::optional<Json> document_of(std::string_view text, std::string_view kind) {
  const std::string key = fmt::format("diffcause-{}-version", kind);
  if (!is_json(text) || text.find('"' + key + '"') == std::string_view::npos) return std::nullopt;
  try {
    Json document = Json::parse(text);
    if (!document.contains(key)) return std::nullopt;
    if (document[key] != 1) throw BadInput(fmt::format("its {} is not 1, the one that this release reads", key));
    return document;
  } catch (const Json::parse_error& error) {
    throw BadInput("the JSON is cut short or damaged", error.byte);
  }
}

Findings findings_of_json(const Json& document) {
  Findings findings{.examined = document.at("unexamined").empty()};
  const auto verdicts = {Verdict::identical, Verdict::noise_only, Verdict::unproven, Verdict::incomplete,
                         Verdict::real_change};
  const auto* verdict = std::ranges::find(verdicts, document.at("verdict").get<std::string>(),
                                          [](Verdict known) { return name_of(known); });
  if (verdict == verdicts.end()) throw BadInput("its verdict is unknown");
  findings.verdict = *verdict;
  for (const Json& cause : document.at("causes")) {
    // Release 0.1 wrote no standing.
    const Standing doubt = cause.value("standing", std::string()) == "unproven" ? Standing::unproven : Standing::real;
    add_cause(findings, cause.at("cause").get<std::string>(),
              cause.at("harmless").get<bool>() ? Standing::harmless : doubt, cause.value("advice", std::string()));
  }
  return settled(std::move(findings));
}

std::optional<Verdict> verdict_in(std::string_view line) {
  if (line == "Identical.") return Verdict::identical;
  if (line.starts_with("Noise only: ")) return Verdict::noise_only;
  if (line.starts_with("Probably noise: ")) return Verdict::unproven;
  if (line.starts_with("Incomplete: no real change")) return Verdict::incomplete;
  if (line.starts_with("REAL CHANGE: ")) return Verdict::real_change;
  return std::nullopt;
}

/// Real changes come first. The headline counts the harmless ones, or else each group is in the order of Cause.
void mark_real_changes(std::string_view headline, std::vector<Findings::Found>& causes) {
  static const Regex stated(R"(The last \K(\d+(?= are harmless)|(?=is harmless)))");
  const auto place = [](const Findings::Found& found) { return std::ranges::find(cause_names, found.cause); };
  auto real = static_cast<std::size_t>(std::ranges::is_sorted_until(causes, {}, place) - causes.begin());
  if (const auto harmless = stated.find(headline)) {
    static const Regex total(R"(\d+)");
    real = parse_unsigned(total.find(headline).value_or("")).value_or(0) - parse_unsigned(*harmless).value_or(1);
  }
  for (std::size_t i = 0; i < std::min(real, causes.size()); ++i) {
    if (causes[i].standing == Standing::harmless) causes[i].standing = Standing::real;
  }
}

std::optional<Findings> findings_of_text(std::string_view text) {
  static const Regex report_start(R"((?m)^(?:\x1b\[[\d;]*m)*--- )");
  static const Regex colour(R"(\x1b\[[\d;]*m)");
  static const Regex cause_name(R"(^(?=.{16} \S)[a-z-]+(?= +\S))");
  static const Regex number(R"(\d+(?= cause))");
  // What follows the start of the report is made of the inputs, and could say anything.
  text = text.substr(0, longest_head);
  if (const auto start = report_start.find(text)) text = text.substr(0, position_in(text, *start));
  const std::string head = replace_matches(colour, text, "");

  std::string_view headline;
  Findings findings{.examined = head.ends_with('\n')};
  for (std::string_view line : split_lines(head)) {
    line = trim_end(line, "\r\n");
    if (const std::optional<Verdict> verdict = verdict_in(line)) {
      if (!headline.empty()) throw BadInput("it holds more than one explanation");
      headline = line;
      findings.verdict = *verdict;
    } else if (const auto name = cause_name.find(line); name && !headline.empty()) {
      add_cause(findings, *name, line.ends_with(" [unproven]") ? Standing::unproven : Standing::harmless, "");
    } else if (line.starts_with("  Fix: ") && !findings.causes.empty()) {
      findings.causes.back().advice = line.substr(7, longest_sentence);
    } else if (line.starts_with("Not fully examined: ")) {
      findings.examined = false;
    }
  }
  if (headline.empty()) return std::nullopt;
  if (findings.verdict == Verdict::real_change) mark_real_changes(headline, findings.causes);
  const std::size_t announced = parse_unsigned(number.find(headline).value_or("")).value_or(0);
  if (announced != findings.causes.size()) findings.examined = false;
  return settled(std::move(findings));
}

}  // namespace

std::optional<Findings> findings_of_explanation(std::string_view text) {
  if (!is_json(text)) return findings_of_text(text);
  try {
    const std::optional<Json> document = document_of(text, "explain");
    return document ? std::optional(findings_of_json(*document)) : std::nullopt;
  } catch (const Json::exception& error) {
    throw BadInput(fmt::format("this is no whole explanation: {}", error.what()));
  }
}

Findings findings_of_report(std::string_view text) {
  Difference root = parse_report(text);
  const Explanation explanation = explain(root);
  Findings findings{explanation.verdict, explanation.unexamined.empty()};
  for (const CauseReport& cause : explanation.causes)
    add_cause(findings, name_of(cause.cause), cause.standing, cause.advice);
  return findings;
}

std::optional<std::string> recorded_failure(std::string_view text) {
  const std::optional<Json> document = document_of(text, "failure");
  if (!document) return std::nullopt;
  return document->value("error", std::string()).substr(0, longest_sentence);
}

}  // namespace diffcause
