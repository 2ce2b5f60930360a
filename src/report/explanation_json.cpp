#include "report/explanation_json.h"

#include "report/json_list.h"

namespace diffcause {
namespace {

std::string_view json_bool(bool value) { return value ? "true" : "false"; }

void write_cause(const CauseReport& cause, Output& out) {
  out << R"({"cause": )" << json_string(name_of(cause.cause)) << R"(, "harmless": )" << json_bool(cause.harmless)
      << R"(, "advice": )" << json_string(cause.advice) << R"(, "places": )";
  write_json_list(cause.places, out, [&out](const Place& place) {
    write_json_strings(place.path, out << R"({"path": )");
    out << R"(, "where": )" << json_string(place.where) << R"(, "left": )" << json_string(place.left)
        << R"(, "right": )" << json_string(place.right) << R"(, "harmless": )" << json_bool(place.harmless) << "}";
  });
  out << "}";
}

}  // namespace

void write_explanation_json(const Explanation& explanation, Output& out) {
  out << R"({"diffcause-explain-version": 1, "left": )" << json_string(explanation.left) << R"(, "right": )"
      << json_string(explanation.right) << R"(, "verdict": )" << json_string(name_of(explanation.verdict));
  write_json_list(explanation.causes, out << R"(, "causes": )",
                  [&out](const CauseReport& cause) { write_cause(cause, out); });
  write_json_list(
      explanation.consequences, out << R"(, "consequences": )", [&out](const ConsequenceCount& consequence) {
        out << R"({"what": )" << json_string(name_of(consequence.what)) << R"(, "count": )"
            << std::to_string(consequence.count) << R"(, "verified": )" << json_bool(consequence.verified) << "}";
      });
  write_json_list(explanation.functions, out << R"(, "functions": )", [&out](const ChangedFunction& function) {
    write_json_strings(function.path, out << R"({"path": )");
    out << R"(, "name": )" << json_string(function.name) << R"(, "change": )" << json_string(function.change) << "}";
  });
  write_json_list(explanation.unexamined, out << R"(, "unexamined": )", [&out](const Unexamined& gap) {
    write_json_strings(gap.path, out << R"({"path": )");
    out << R"(, "why": )" << json_string(gap.why) << "}";
  });
  out << "}\n";
}

}  // namespace diffcause
