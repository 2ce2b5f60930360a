#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "batch/pairs.h"
#include "batch/settings.h"
#include "compare/options.h"
#include "explain/acceptance.h"
#include "explain/ignore.h"
#include "report/html/html_report.h"

namespace diffcause {

enum ExitStatus { same = 0, different = 1, trouble = 2 };

struct Options {
  enum class Action { compare, batch, triage, help, version, list_tools, list_substvars, generate, diagnosis };
  enum class Colour { never, automatic, always };

  struct ToolList {
    std::string system = "Debian";
    bool only_missing = false;
  };

  /// The limits that have defaults, as the user gave them. 0 is no limit.
  struct Limits {
    std::optional<std::size_t> report_size;
    std::optional<std::size_t> page_size;
    std::optional<std::size_t> block_lines;
    std::optional<std::size_t> page_block_lines;
    std::optional<std::size_t> input_lines;
    std::optional<std::size_t> diff_size;
    std::optional<std::size_t> memory;
    std::optional<std::size_t> functions;
    bool no_defaults = false;
  };

  struct Given {
    std::string_view name;
    std::string value;
  };

  std::string program;  ///< the name that it was called by
  std::string command_line;
  std::vector<Given> given;  ///< the flags, by their full names
  Action action = Action::compare;
  std::vector<std::string> paths;
  std::optional<std::string> stored_report;
  CompareOptions compare;
  Ignored ignored;
  std::optional<Policy> policy;
  Limits limits;
  std::size_t jobs = 0;
  ToolList tool_list;
  std::string generated;
  std::string diagnosis;
  std::vector<std::filesystem::path> sources;
  std::optional<std::string> build_log;

  std::optional<std::string> output_folder;
  std::optional<std::chrono::seconds> timeout;
  Shard shard;
  Reports reports;

  /// Output files, where `-` is standard output.
  std::optional<std::string> text;
  std::optional<std::string> html;
  std::optional<std::string> html_folder;
  std::optional<std::string> json;
  std::optional<std::string> markdown;
  std::optional<std::string> restructured_text;
  std::optional<std::string> explain_json;
  std::optional<std::string> review_json;
  std::optional<std::string> patch;
  std::optional<std::string> written_policy;
  std::optional<std::string> junit;
  std::optional<std::string> sarif;
  std::optional<std::string> summary;
  std::optional<std::string> csv;
  std::optional<std::string> packages_csv;
  bool explain = false;
  bool review = false;
  bool output_empty = false;
  Colour colour = Colour::automatic;
  std::size_t max_text_size = 0;
  std::string binutils_prefix;
  HtmlOptions html_options;

  std::optional<bool> progress;
  std::optional<int> status_descriptor;
  std::optional<std::string> profile;
  std::optional<std::string> difftool;
  bool debug = false;

  [[nodiscard]] bool wants_review() const { return review || review_json; }
  [[nodiscard]] bool wants_gate_output() const { return written_policy || junit || sarif || summary; }
  /// Whether the exit status goes by the explanation.
  [[nodiscard]] bool is_gate() const { return ignored.any() || policy; }
  [[nodiscard]] bool names_a_report() const {
    return text || html || html_folder || json || markdown || restructured_text;
  }
  [[nodiscard]] bool names_an_output() const {
    return names_a_report() || explain_json || explain || csv || packages_csv || wants_review() || wants_gate_output();
  }
  /// Whether the report goes to standard output, and nothing that comes after the comparison can change it.
  [[nodiscard]] bool prints_report_at_once() const {
    return !names_an_output() && !is_gate() && !timeout && binutils_prefix.empty();
  }
  /// Callers of diffoscope expect its report and nothing more.
  [[nodiscard]] bool stands_in_for_diffoscope() const { return program == "diffoscope"; }
  [[nodiscard]] bool wants_explanation() const {
    return explain || explain_json || patch || wants_review() || wants_gate_output() || html || html_folder ||
           (!names_an_output() && !stands_in_for_diffoscope());
  }
};

}  // namespace diffcause
