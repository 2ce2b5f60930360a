#include "cli/outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

#include "cli/flags.h"
#include "gate/policy_file.h"
#include "gate/results.h"
#include "report/escape.h"
#include "report/explanation_json.h"
#include "report/explanation_text.h"
#include "report/json_report.h"
#include "report/markup_reports.h"
#include "report/review_text.h"
#include "report/text_report.h"

namespace diffcause {
namespace {

namespace fs = std::filesystem;

bool wants_colour(const Options& options, const Output& out) {
  if (options.colour != Options::Colour::automatic) return options.colour == Options::Colour::always;
  const char* no_colour = std::getenv("NO_COLOR");
  return out.is_terminal() && (no_colour == nullptr || std::string_view(no_colour).empty());
}

void check_writable(const fs::path& output, bool is_folder) {
  const auto refuse = [&output](int error) { throw std::system_error(error, std::generic_category(), output); };
  std::error_code ignored;
  fs::path place = output.empty() ? output : fs::absolute(output);
  if (fs::exists(place, ignored)) {
    if (fs::is_directory(place) != is_folder) refuse(is_folder ? ENOTDIR : EISDIR);
  } else {
    // The folders on the way to a folder are made, but not those on the way to a file.
    do place = place.parent_path();
    while (is_folder && place.has_relative_path() && !fs::exists(place, ignored));
    if (fs::exists(place, ignored) && !fs::is_directory(place)) refuse(ENOTDIR);
  }
  if (access(place.c_str(), W_OK) != 0) refuse(errno);
}

void write_gate_outputs(const Explanation& explanation, bool passes, const Options& options) {
  for (const Acceptance& acceptance : explanation.acceptances) {
    if (acceptance.places == 0)
      complain(options.program,
               fmt::format("{}:{}: this rule matches nothing", options.policy->path, acceptance.rule->line));
  }
  if (!options.wants_gate_output()) return;
  const GateResult result = gate_result(explanation, options.ignored, passes);
  write_to(options.written_policy, [&](Output& out) { out << narrowest_policy(explanation); });
  write_to(options.junit, [&](Output& out) { out << junit_report(result); });
  write_to(options.sarif, [&](Output& out) { out << sarif_report(result, DIFFCAUSE_VERSION); });
  write_to(options.summary, [&](Output& out) { out << summary_report(result); });
}

}  // namespace

void complain(std::string_view program, std::string_view problem) {
  std::fputs(fmt::format("{}: {}\n", program, visible(problem)).c_str(), stderr);
}

void write_to(const std::optional<std::string>& path, const std::function<void(Output&)>& write) {
  if (!path) return;
  Output out(*path);
  write(out);
  out.flush();
}

void check_outputs(const Options& options) {
  std::vector<std::string> inputs = options.paths;
  if (options.stored_report) inputs.push_back(*options.stored_report);
  if (options.policy) inputs.push_back(options.policy->path);
  if (options.build_log) inputs.push_back(*options.build_log);
  inputs.insert(inputs.end(), options.sources.begin(), options.sources.end());
  for (const auto* output : {&options.text, &options.html, &options.html_folder, &options.json, &options.markdown,
                             &options.restructured_text, &options.explain_json, &options.patch, &options.profile,
                             &options.csv, &options.packages_csv, &options.review_json, &options.written_policy,
                             &options.junit, &options.sarif, &options.summary}) {
    if (!*output || (*output == "-" && output != &options.html_folder)) continue;
    check_writable(**output, output == &options.html_folder);
    for (const std::string& input : inputs) {
      std::error_code ignored;
      if (fs::equivalent(input, **output, ignored))
        throw UsageError(fmt::format("{} is an input, and will not be overwritten", **output));
    }
  }
}

void write_text(const Difference& root, const Options& options, Output& out) {
  if (root.empty()) return;
  write_text_report(root,
                    {.colour = wants_colour(options, out),
                     .shorten_lines = !options.stored_report,
                     .max_size = options.max_text_size},
                    out);
}

void write_outputs(const Difference& root, const Explanation& explanation, const Options& options) {
  const auto explanation_text = [&](Output& out) {
    write_explanation_text(explanation, wants_colour(options, out), out);
  };

  // What a policy has accepted is worth telling, even if nothing else is left.
  const bool has_accepted = options.policy && explanation.verdict != Verdict::identical;
  if (!options.names_an_output() && (!root.empty() || has_accepted)) {
    write_to("-", [&](Output& out) {
      if (!options.prints_report_at_once()) write_text(root, options, out);
      if (options.wants_explanation()) explanation_text(out << (root.empty() ? "" : "\n"));
    });
  }
  // The explanation goes first, so that a log that is cut short keeps the answer.
  if (options.explain) write_to("-", explanation_text);
  write_to(options.explain_json, [&](Output& out) { write_explanation_json(explanation, out); });
  if (options.review) {
    write_to("-", [&](Output& out) {
      write_review_text(explanation, wants_colour(options, out), options.limits.no_defaults,
                        out << (options.explain ? "\n" : ""));
    });
  }
  write_to(options.review_json, [&](Output& out) { write_review_json(explanation, out); });
  write_gate_outputs(explanation, root.empty(), options);
  if (root.empty() && !options.output_empty) return;
  HtmlOptions html = options.html_options;
  html.title = fmt::format("{} and {}", root.left_title, root.right_title);
  write_to(options.text, [&](Output& out) {
    write_text(root, options, out << (options.explain && options.text == "-" ? "\n" : ""));
  });
  write_to(options.html, [&](Output& out) { write_html_report(root, explanation, html, out); });
  write_to(options.json, [&](Output& out) { write_json_report(root, out); });
  write_to(options.markdown, [&](Output& out) { write_markdown_report(root, out); });
  write_to(options.restructured_text, [&](Output& out) { write_restructured_text_report(root, out); });
  if (options.html_folder) write_html_folder(root, explanation, html, *options.html_folder);
}

}  // namespace diffcause
