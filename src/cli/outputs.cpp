#include "cli/outputs.h"

#include <cstdlib>
#include <functional>

#include "report/explanation_json.h"
#include "report/explanation_text.h"
#include "report/json_report.h"
#include "report/text_report.h"

namespace diffcause {
namespace {

bool wants_colour(const Options& options, const Output& out) {
  if (options.colour != Options::Colour::automatic) return options.colour == Options::Colour::always;
  const char* no_colour = std::getenv("NO_COLOR");
  return out.is_terminal() && (no_colour == nullptr || std::string_view(no_colour).empty());
}

void write_to(const std::optional<std::string>& path, const std::function<void(Output&)>& write) {
  if (!path) return;
  Output out(*path);
  write(out);
  out.flush();
}

}  // namespace

void write_outputs(const Difference& root, const Explanation& explanation, const Options& options) {
  const bool by_default = !options.names_an_output() && !root.empty();
  const auto explanation_text = [&](Output& out) {
    write_explanation_text(explanation, wants_colour(options, out), out);
  };
  const auto text_report = [&](Output& out) {
    write_text_report(root, {.colour = wants_colour(options, out), .shorten_lines = !options.stored_report}, out);
  };

  if (by_default) {
    write_to("-", [&](Output& out) {
      text_report(out);
      explanation_text(out << "\n");
    });
  }
  // The explanation goes first, so that a log that is cut short keeps the answer.
  if (options.explain) write_to("-", explanation_text);
  write_to(options.explain_json, [&](Output& out) { write_explanation_json(explanation, out); });
  if (root.empty()) return;
  write_to(options.text,
           [&](Output& out) { text_report(out << (options.explain && options.text == "-" ? "\n" : "")); });
  write_to(options.json, [&](Output& out) { write_json_report(root, out); });
}

}  // namespace diffcause
