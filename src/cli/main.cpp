#include <fmt/format.h>

#include <cstdlib>
#include <new>
#include <span>
#include <system_error>

#include "catalogue/catalogue.h"
#include "cli/arguments.h"
#include "cli/batch_command.h"
#include "cli/diagnoses.h"
#include "cli/flags.h"
#include "cli/manuals.h"
#include "cli/monitor.h"
#include "cli/outputs.h"
#include "cli/signals.h"
#include "cli/tool_lists.h"
#include "cli/triage_command.h"
#include "compare/compare.h"
#include "import/load.h"
#include "io/tasks.h"
#include "io/text.h"
#include "review/review.h"
#include "source/patch.h"
#include "source/suspects.h"

namespace diffcause {
namespace {

ExitStatus print(const std::string& text) {
  (Output("-") << text).flush();
  return same;
}

void prefix_binutils(Difference& node, const std::string& prefix) {
  if (node.role == Difference::Role::view && node.left_title.starts_with("readelf "))
    node.right_title = node.left_title.insert(0, prefix);
  for (Difference& child : node.children) prefix_binutils(child, prefix);
}

Difference compare(const Options& options, Profile& profile) {
  Monitor monitor(options, profile);
  CompareOptions watched = options.compare;
  watched.reads_lines = options.wants_explanation() || options.is_gate();
  // A review quotes the lines of the report, and filters and gates work on them.
  watched.is_reported = options.names_a_report() || options.wants_review() || !options.names_an_output() ||
                        options.is_gate() || !watched.filters.excluded_names.empty() ||
                        !watched.filters.masks.empty() || watched.filters.max_lines_in_a_row != 0;
  if (options.wants_explanation()) watched.portrayed_texts = texts_for_review();
  if (monitor.is_needed()) watched.observer = &monitor;
  return compare_paths(options.paths[0], options.paths[1], watched);
}

/// It ends the program, since to free a large report piece by piece would take seconds.
[[noreturn]] void report(const Options& options) {
  check_outputs(options);
  const Deadline deadline = deadline_for_explaining(options.timeout);
  Profile profile;
  Difference root;
  Explanation explanation;
  run_with_threads(options.jobs, [&] {
    // These are read first, so that a mistyped name costs no comparison.
    Workspace workspace;
    const Bytes build_log =
        options.build_log ? StreamReader(open_file(*options.build_log, options.compare.deadline), workspace).take_rest()
                          : Bytes();
    const SourceTree source(options.sources);
    // A second thread is idle while the inputs are opened, so it can read the catalogue.
    TaskGroup early;
    if (options.wants_explanation()) early.run([] { catalogue(); });
    profile.time("compare", [&] {
      root = options.stored_report ? load_report(*options.stored_report) : compare(options, profile);
    });
    const auto print_report = [&] {
      if (options.prints_report_at_once()) write_to("-", [&](Output& out) { write_text(root, options, out); });
    };
    // The explanation tells of everything, also of what the report and the exit status then ignore.
    run_both(print_report, [&] {
      if (!options.wants_explanation() && !options.is_gate()) return;
      profile.time("explain", [&] {
        explanation = explain(root, deadline, options.policy ? options.policy->rules : std::span<const Rule>());
        if (options.wants_explanation()) explanation.review = review_of(root, explanation, options.wants_review());
      });
    });
    if (!options.sources.empty() && !deadline.passed())
      profile.time("search the source", [&] { find_suspects(explanation, source, build_log.view()); });
    if (options.is_gate()) remove_ignored(root, options.ignored);
    if (!options.binutils_prefix.empty()) prefix_binutils(root, options.binutils_prefix);
    profile.time("write the outputs", [&] { write_outputs(root, explanation, options); });
    write_to(options.patch, [&](Output& out) { out << suggested_patch(explanation, source); });
  });
  if (options.profile) {
    Output out(*options.profile);
    profile.write(options.command_line, out);
    out.flush();
  }
  std::quick_exit(root.empty() ? same : different);
}

ExitStatus run(const Options& options) {
  switch (options.action) {
    case Options::Action::help: return print(help_text(options.program));
    case Options::Action::generate: return print(generated_text(options.generated, DIFFCAUSE_VERSION));
    case Options::Action::diagnosis:
      return print(options.diagnosis.empty() ? diagnosis_list() : diagnosis_entry(options.diagnosis));
    case Options::Action::list_tools: return print(tool_list(options.tool_list));
    case Options::Action::list_substvars: return print(debian_substvars());
    case Options::Action::version:
      // Callers go by the release of diffoscope whose flags they can use.
      return print(options.stands_in_for_diffoscope() ? "diffoscope 315 (diffcause " DIFFCAUSE_VERSION ")\n"
                                                      : "diffcause " DIFFCAUSE_VERSION "\n");
    case Options::Action::batch: return batch_command(options);
    case Options::Action::triage: return triage_command(options);
    case Options::Action::compare: break;
  }
  report(options);
}

ExitStatus run(std::span<char*> words) {
  const std::string program(words.empty() ? "diffcause" : base_name(words.front()));
  try {
    return run(
        parse_arguments(program, std::vector<std::string>(words.begin() + (words.empty() ? 0 : 1), words.end())));
  } catch (const UsageError& error) {
    complain(program, fmt::format("error: {}", error.what()));
  } catch (const std::system_error& error) {
    // A reader that has seen enough, such as head, is no cause for complaint.
    if (error.code() != std::errc::broken_pipe) complain(program, error.what());
  } catch (const std::bad_alloc&) {
    complain(program, "out of memory");
  } catch (const std::exception& error) {
    complain(program, error.what());
  }
  return trouble;
}

}  // namespace
}  // namespace diffcause

int main(int count, char** words) {
  diffcause::handle_signals();
  return diffcause::run(std::span(words, count));
}
