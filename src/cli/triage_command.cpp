#include "cli/triage_command.h"

#include "cli/outputs.h"
#include "io/tasks.h"
#include "report/triage/outputs.h"

namespace diffcause {

ExitStatus triage_command(const Options& options) {
  check_outputs(options);
  Triage result;
  run_with_threads(options.jobs, [&] { result = triage(options.paths); });
  for (const auto& [path, why] : result.unreadable) complain(options.program, std::string(path).append(": ") + why);
  if (result.packages.empty() && result.failed.empty()) throw std::runtime_error("no explanation or report was found");

  write_to(options.names_an_output() ? options.text : "-", [&](Output& out) { write_triage_text(result, out); });
  write_to(options.json, [&](Output& out) { write_triage_json(result, out); });
  write_to(options.csv, [&](Output& out) { write_causes_csv(result, out); });
  write_to(options.packages_csv, [&](Output& out) { write_packages_csv(result, out); });
  write_to(options.html, [&](Output& out) {
    write_triage_html(result, std::filesystem::absolute(*options.html).parent_path(), options.html_options.css_url,
                      out);
  });
  return result.unreadable.empty() ? same : trouble;
}

}  // namespace diffcause
