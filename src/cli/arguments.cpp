#include "cli/arguments.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/flags.h"

namespace diffcause {
namespace {

const Flag& find_flag(std::string_view name) {
  const std::span<const Flag> flags = all_flags();
  const auto found = std::ranges::find(flags, name == "-h" ? "--help" : name, &Flag::name);
  if (found == flags.end()) throw UsageError(fmt::format("unknown option {}", name));
  return *found;
}

}  // namespace

Options parse_arguments(std::span<const std::string> arguments) {
  Options options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& argument = *next++;
    if (argument == "--") {
      options.paths.insert(options.paths.end(), next, arguments.end());
      break;
    }
    if (!argument.starts_with('-') || argument == "-") {
      options.paths.push_back(argument);
      continue;
    }
    const std::size_t equals = argument.find('=');
    const Flag& flag = find_flag(std::string_view(argument).substr(0, equals));
    try {
      if (flag.value.empty()) {
        if (equals != std::string::npos) throw UsageError("takes no value");
        flag.apply(options, "");
      } else if (equals != std::string::npos) {
        flag.apply(options, argument.substr(equals + 1));
      } else if (flag.value.starts_with('[')) {
        flag.apply(options, next == arguments.end() || next->starts_with('-') ? "" : *next++);
      } else {
        if (next == arguments.end() || next->starts_with("--")) throw UsageError("needs a value");
        flag.apply(options, *next++);
      }
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", flag.name, error.what()));
    }
  }
  if (options.stored_report && !options.paths.empty())
    throw UsageError("--load-existing-diff takes the place of the paths");
  if (options.action == Options::Action::compare && !options.stored_report && options.paths.size() != 2) {
    throw UsageError(fmt::format("two paths are needed, not {}; see --help", options.paths.size()));
  }
  return options;
}

std::string help_text(std::string_view program) {
  std::string text = fmt::format(
      "usage: {} [options] PATH1 PATH2\n\n"
      "Shows how two files or directories differ, at any depth, and says why.\n"
      "Exits with 0 if they are the same, 1 if they differ, and 2 in case of trouble.\n\n",
      program);
  for (const Flag& flag : all_flags())
    text += fmt::format("  {:<35} {}\n", fmt::format("{} {}", flag.name, flag.value), flag.help);
  return text;
}

}  // namespace diffcause
