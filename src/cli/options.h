#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/options.h"
#include "explain/ignore.h"

namespace diffcause {

struct Options {
  enum class Action { compare, help, version, list_tools, list_substvars };
  enum class Colour { never, automatic, always };

  struct ToolList {
    std::string system = "Debian";
    bool only_missing = false;
  };

  Action action = Action::compare;
  std::vector<std::string> paths;
  CompareOptions compare;
  std::optional<std::string> stored_report;
  Ignored ignored;
  std::size_t jobs = 0;
  ToolList tool_list;

  /// Output files, where `-` is standard output.
  std::optional<std::string> text;
  std::optional<std::string> json;
  std::optional<std::string> explain_json;
  bool explain = false;
  Colour colour = Colour::automatic;

  [[nodiscard]] bool names_an_output() const { return text || json || explain_json || explain; }
  [[nodiscard]] bool wants_explanation() const { return explain || explain_json || !names_an_output(); }
};

}  // namespace diffcause
