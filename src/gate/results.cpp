#include "gate/results.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/phrases.h"

namespace diffcause {
namespace {

std::string excuse_by(const Rule& rule) {
  return fmt::format("accepted by line {} of the policy{}{}", rule.line, rule.reason.empty() ? "" : ": ",
                     revealed_line(rule.reason));
}

}  // namespace

GateResult gate_result(const Explanation& explanation, const Ignored& ignored, bool passes) {
  GateResult result{explanation, passes};
  for (const DiagnosisReport& report : explanation.diagnoses) {
    const Diagnosis& diagnosis = *report.diagnosis;
    for (const Place& place : report.files) {
      GateFinding finding{revealed_line(name_or_input(place.file(), explanation)), diagnosis.id,
                          fmt::format("{} {}{}{}", name_of(place.ruling.standing), name_of(diagnosis.cause),
                                      place.where.empty() ? "" : " in ", revealed_line(place.where)),
                          &report, &place};
      if (ignored.covers(diagnosis.cause, place.ruling.standing)) finding.excuse = "left out by --ignore";
      if (place.accepted_by != nullptr) finding.excuse = excuse_by(*place.accepted_by);
      result.findings.push_back(std::move(finding));
    }
  }
  for (const Unexamined& gap : explanation.unexamined) {
    GateFinding finding{revealed_line(name_or_input(gap.file, explanation)), "unexamined", revealed_line(gap.why)};
    if (gap.reason == Gap::Reason::filter) finding.excuse = "left out by a filter";
    if (gap.accepted_by != nullptr) finding.excuse = excuse_by(*gap.accepted_by);
    result.findings.push_back(std::move(finding));
  }
  // What a filter leaves, such as another size in a listing, may have no cause of its own.
  if (!passes && std::ranges::none_of(result.findings, &GateFinding::fails))
    result.findings.push_back(
        {revealed_line(explanation.left), "unexamined", "The inputs differ, as the report shows."});
  std::ranges::stable_partition(result.findings, &GateFinding::fails);
  return result;
}

}  // namespace diffcause
