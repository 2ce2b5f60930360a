#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <span>
#include <system_error>

#include "cli/arguments.h"
#include "cli/flags.h"
#include "cli/outputs.h"
#include "cli/tool_lists.h"
#include "compare/compare.h"
#include "io/output.h"
#include "io/tasks.h"
#include "io/text.h"
#include "report/escape.h"
#include "report/stored/load.h"

namespace diffcause {
namespace {

enum ExitStatus { same = 0, different = 1, trouble = 2 };

ExitStatus print(const std::string& text) {
  (Output("-") << text).flush();
  return same;
}

ExitStatus run(const std::string& program, const Options& options) {
  if (options.action == Options::Action::help) return print(help_text(program));
  if (options.action == Options::Action::version) return print("diffcause " DIFFCAUSE_VERSION "\n");
  if (options.action == Options::Action::list_tools) return print(tool_list(options.tool_list));
  if (options.action == Options::Action::list_substvars) return print(debian_substvars());
  Difference root;
  Explanation explanation;
  run_with_threads(options.jobs, [&] {
    root = options.stored_report ? load_report(*options.stored_report)
                                 : compare_paths(options.paths[0], options.paths[1], options.compare);
    // The explanation tells of everything, also of what the report and the exit status then ignore.
    if (options.wants_explanation()) explanation = explain(root);
    if (options.ignored.any()) remove_ignored(root, options.ignored);
  });
  write_outputs(root, explanation, options);
  return root.empty() ? same : different;
}

ExitStatus run(std::span<char*> words) {
  const std::string program(words.empty() ? "diffcause" : base_name(words.front()));
  const auto complain = [&program](std::string_view label, std::string_view problem) {
    std::fputs(fmt::format("{}: {}{}\n", program, label, visible(problem)).c_str(), stderr);
  };
  try {
    return run(program,
               parse_arguments(std::vector<std::string>(words.begin() + (words.empty() ? 0 : 1), words.end())));
  } catch (const UsageError& error) {
    complain("error: ", error.what());
  } catch (const std::system_error& error) {
    // A reader that has seen enough, such as head, is no cause for complaint.
    if (error.code() != std::errc::broken_pipe) complain("", error.what());
  } catch (const std::exception& error) {
    complain("", error.what());
  }
  return trouble;
}

}  // namespace
}  // namespace diffcause

int main(int count, char** words) {
  std::signal(SIGPIPE, SIG_IGN);
  return diffcause::run(std::span(words, count));
}
