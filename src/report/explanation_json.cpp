#include "report/explanation_json.h"

#include "report/json_list.h"

namespace diffcause {
namespace {

std::string_view json_bool(bool value) { return value ? "true" : "false"; }

/// The keys that say where a change is, without the braces.
void write_location(const Place& place, Output& out) {
  write_json_strings(place.path(), out << R"("path": )");
  out << R"(, "where": )" << json_string(place.where) << R"(, "left": )" << json_string(place.left) << R"(, "right": )"
      << json_string(place.right);
}

void write_standing(Standing standing, Output& out) {
  out << R"(, "harmless": )" << json_bool(standing == Standing::harmless) << R"(, "standing": )"
      << json_string(name_of(standing));
}

void write_accounted_by(const Diagnosis* diagnosis, Output& out) {
  if (diagnosis != nullptr) out << R"(, "accounted_by": )" << json_string(diagnosis->id);
}

void write_accepted_by(const Rule* rule, Output& out) {
  if (rule != nullptr) out << R"(, "accepted_by": )" << std::to_string(rule->line);
}

void write_version(const VersionReport& report, Output& out) {
  const Version& version = report.version;
  out << R"({"name": )" << json_string(version.name) << R"(, "left": )" << json_string(version.left) << R"(, "right": )"
      << json_string(version.right);
  if (!version.inferred_from.empty()) out << R"(, "inferred_from": )" << json_string(version.inferred_from);
  write_json_strings(report.path, out << R"(, "path": )");
  out << "}";
}

void write_places(const Places& places, Output& out) {
  write_json_list(places, out << R"(, "places": )", [&out](const Place& place) {
    write_location(place, out << "{");
    out << R"(, "file": )" << json_string(place.file());
    write_standing(place.ruling.standing, out);
    write_accepted_by(place.accepted_by, out);
    if (place.ruling.ground) out << R"(, "ground": )" << json_string(name_of(*place.ruling.ground));
    write_accounted_by(place.accounted_by, out);
    out << R"(, "why": )" << json_string(place.ruling.why.view()) << "}";
  });
}

void write_cause(const CauseReport& cause, Output& out) {
  write_standing(cause.standing, out << R"({"cause": )" << json_string(name_of(cause.cause)));
  write_places(cause.places, out << R"(, "advice": )" << json_string(cause.advice));
  out << "}";
}

void write_diagnosis(const DiagnosisReport& report, Output& out) {
  const Diagnosis& diagnosis = *report.diagnosis;
  out << R"({"id": )" << json_string(diagnosis.id) << R"(, "cause": )" << json_string(name_of(diagnosis.cause))
      << R"(, "generator": )" << json_string(diagnosis.generator) << R"(, "what": )" << json_string(diagnosis.what)
      << R"(, "fix": )" << json_string(diagnosis.fix) << R"(, "standing": )" << json_string(name_of(report.standing));
  write_accounted_by(report.accounted_by, out);
  write_json_list(report.versions, out << R"(, "versions": )",
                  [&out](const VersionReport& version) { write_version(version, out); });
  write_json_list(report.accounts_for, out << R"(, "accounts_for": )", [&out](const Count& account) {
    out << R"({"what": )" << json_string(account.what) << R"(, "count": )" << std::to_string(account.count) << "}";
  });
  write_places(report.places, out);
  out << R"(, "left_out": )" << std::to_string(report.left_out);
  write_json_list(report.suspects, out << R"(, "suspects": )", [&out](const Suspect& suspect) {
    out << R"({"file": )" << json_string(suspect.file) << R"(, "line": )" << std::to_string(suspect.line)
        << R"(, "text": )" << json_string(suspect.text) << R"(, "why": )" << json_string(suspect.why) << "}";
  });
  out << "}";
}

void write_consequence(const ConsequenceReport& report, Output& out) {
  out << R"({"what": )" << json_string(name_of(report.what)) << R"(, "count": )" << std::to_string(report.count)
      << R"(, "verified": )" << json_bool(report.verified);
  write_json_list(report.places, out << R"(, "places": )", [&out](const ConsequencePlace& entry) {
    write_location(entry.place, out << "{");
    out << R"(, "verified": )" << json_bool(entry.verified);
    if (entry.parent) {
      out << R"(, "follows_from": {"cause": )" << json_string(name_of(entry.parent->first));
      write_location(entry.parent->second, out << ", ");
      out << "}";
    }
    out << "}";
  });
  out << R"(, "left_out": )" << std::to_string(report.count - report.places.size()) << "}";
}

void write_start(std::string_view kind, const Explanation& explanation, Output& out) {
  out << R"({"diffcause-)" << kind << R"(-version": 1, "left": )" << json_string(explanation.left) << R"(, "right": )"
      << json_string(explanation.right) << R"(, "verdict": )" << json_string(name_of(explanation.verdict));
}

void write_unexamined(const Explanation& explanation, Output& out) {
  write_json_list(explanation.unexamined, out << R"(, "unexamined": )", [&out](const Unexamined& gap) {
    write_json_strings(gap.path, out << R"({"path": )");
    write_accepted_by(gap.accepted_by, out);
    out << R"(, "why": )" << json_string(gap.why) << "}";
  });
}

void write_entry(const ReviewEntry& entry, Output& out) {
  out << R"({"file": )" << json_string(entry.file) << R"(, "what": )" << json_string(entry.what);
  write_json_strings(entry.names, out << R"(, "names": )");
  write_json_strings(entry.lines, out << R"(, "lines": )");
  out << R"(, "left_out": )" << std::to_string(entry.lines_left_out) << "}";
}

}  // namespace

void write_review_json(const Explanation& explanation, Output& out) {
  const Review& review = explanation.review;
  write_start("review", explanation, out);
  out << R"(, "versions": )";
  if (review.versions) {
    out << R"({"left": )" << json_string(review.versions->left) << R"(, "right": )"
        << json_string(review.versions->right) << "}";
  } else {
    out << "null";
  }
  out << R"(, "only_records_differ": )" << json_bool(review.only_records_differ);
  for (std::size_t topic = 0; topic < topic_names.size(); ++topic) {
    write_json_list(review.sections.at(topic), out << ", " << json_string(topic_names.at(topic).id) << ": ",
                    [&out](const ReviewEntry& entry) { write_entry(entry, out); });
  }
  write_json_list(review.folded, out << R"(, "folded": )", [&out](const Fold& fold) {
    out << R"({"what": )" << json_string(fold.what) << R"(, "unit": )" << json_string(fold.unit) << R"(, "count": )"
        << std::to_string(fold.count);
    write_json_strings(fold.names, out << R"(, "names": )");
    out << "}";
  });
  write_unexamined(explanation, out);
  out << "}\n";
}

void write_explanation_json(const Explanation& explanation, Output& out) {
  write_start("explain", explanation, out);
  write_json_list(explanation.causes, out << R"(, "causes": )",
                  [&out](const CauseReport& cause) { write_cause(cause, out); });
  write_json_list(explanation.diagnoses, out << R"(, "diagnoses": )",
                  [&out](const DiagnosisReport& diagnosis) { write_diagnosis(diagnosis, out); });
  write_json_list(explanation.consequences, out << R"(, "consequences": )",
                  [&out](const ConsequenceReport& consequence) { write_consequence(consequence, out); });
  write_json_list(explanation.functions, out << R"(, "functions": )", [&out](const ChangedFunction& function) {
    write_json_strings(*function.path, out << R"({"path": )");
    out << R"(, "name": )" << json_string(function.name) << R"(, "change": )" << json_string(function.change) << "}";
  });
  write_unexamined(explanation, out);
  write_json_list(explanation.acceptances, out << R"(, "policy": )", [&out](const Acceptance& acceptance) {
    out << R"({"line": )" << std::to_string(acceptance.rule->line) << R"(, "reason": )"
        << json_string(acceptance.rule->reason) << R"(, "places": )" << std::to_string(acceptance.places) << "}";
  });
  out << "}\n";
}

}  // namespace diffcause
