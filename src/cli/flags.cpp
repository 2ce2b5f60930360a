#include "cli/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#include "io/text.h"

namespace diffcause {
namespace {

using Value = const std::string&;

std::size_t number(Value text, std::size_t least, std::size_t most) {
  const std::optional<std::uint64_t> value = parse_unsigned(text);
  if (!value || *value < least || *value > most)
    throw UsageError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  return *value;
}

template <typename T>
T choice(Value text, std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  throw UsageError(fmt::format("'{}' is not one of {}", text, names));
}

void set_colour(Options& options, Value value) {
  using enum Options::Colour;
  options.colour = choice<Options::Colour>(value, {{"never", never}, {"auto", automatic}, {"always", always}});
}

void set_metadata(Options& options, Value value) {
  using enum CompareOptions::Metadata;
  options.compare.metadata =
      choice<CompareOptions::Metadata>(value, {{"auto", automatic}, {"yes", excluded}, {"no", compared}});
}

void list_tools(Options& options, Value system, bool only_missing) {
  options.action = Options::Action::list_tools;
  options.tool_list.only_missing = only_missing;
  if (system.empty()) return;
  options.tool_list.system = choice<std::string_view>(
      system, {{"arch", "Arch-Linux"}, {"debian", "Debian"}, {"FreeBSD", "FreeBSD"}, {"guix", "GNU-Guix"}});
}

void set_debug_files(Options& options, Value value) {
  using enum CompareOptions::DebugFiles;
  options.compare.debug_files =
      choice<CompareOptions::DebugFiles>(value, {{"no", never}, {"auto", automatic}, {"yes", beside}});
}

void add_ignored(Options& options, Value value) {
  for (const std::string_view word : split(value, ',')) {
    const std::string_view name = trim(word);
    const auto* found = std::ranges::find(cause_names, name);
    if (found != cause_names.end()) {
      options.ignored.causes.insert(static_cast<Cause>(found - cause_names.begin()));
    } else if (name == "noise") {
      options.ignored.noise = true;
    } else {
      std::string names = "noise";
      for (const std::string_view known : cause_names) names.append(", ").append(known);
      throw UsageError(fmt::format("'{}' is not one of {}", name, names));
    }
  }
}

constexpr std::size_t any = 1'000'000'000;

constexpr auto flags = std::to_array<Flag>({
    {"--text", "FILE", "Write the report as text; - is standard output", [](Options& o, Value v) { o.text = v; }},
    {"--json", "FILE", "Write the report as JSON", [](Options& o, Value v) { o.json = v; }},
    {"--explain", "", "Print the explanation alone: verdict, causes and fixes",
     [](Options& o, Value) { o.explain = true; }},
    {"--explain-json", "FILE", "Write the explanation as JSON, with full lists",
     [](Options& o, Value v) { o.explain_json = v; }},
    {"--ignore", "CAUSE,...", "Leave out differences with these causes; noise is every harmless one", add_ignored},
    {"--load-existing-diff", "FILE", "Read a stored text or JSON report, in place of comparing",
     [](Options& o, Value v) { o.stored_report = v; }},
    {"--text-color", "WHEN", "Colour the text: never, auto (on a terminal) or always", set_colour},
    {"--diff-context", "N", "Lines of context around a change (default 7)",
     [](Options& o, Value v) { o.compare.context_lines = number(v, 0, any); }},
    {"--exclude-directory-metadata", "WHEN", "Ignore the modes, owners and times of files on disk: yes, no or auto",
     set_metadata},
    {"--fuzzy-threshold", "N", "Pair renamed files up to this TLSH distance (default 110); 0 pairs none",
     [](Options& o, Value v) { o.compare.fuzzy_threshold = number(v, 0, any); }},
    {"--use-dbgsym", "WHEN", "Use -dbgsym packages: no, auto (among the inputs) or yes (also beside them)",
     set_debug_files},
    {"--force-details", "", "Also show what only follows from moved code and data",
     [](Options& o, Value) { o.compare.force_details = true; }},
    {"--max-container-depth", "N", "Open archives at most this deep (default 50)",
     [](Options& o, Value v) { o.compare.max_container_depth = number(v, 0, 500); }},
    {"--timeout", "SECONDS", "Stop after this long, and report what is known",
     [](Options& o, Value v) { o.compare.deadline = Deadline(std::chrono::seconds(number(v, 0, any))); }},
    {"--jobs", "N", "Threads to use (default: one for each processor)",
     [](Options& o, Value v) { o.jobs = number(v, 1, 1024); }},
    {"--list-tools", "[OS]", "List the external programs that some formats need, and their packages",
     [](Options& o, Value v) { list_tools(o, v, false); }},
    {"--list-missing-tools", "[OS]", "List those of them that are not installed",
     [](Options& o, Value v) { list_tools(o, v, true); }},
    {"--list-debian-substvars", "", "List the formats and packages as variables for debian/control",
     [](Options& o, Value) { o.action = Options::Action::list_substvars; }},
    {"--help", "", "Print this help", [](Options& o, Value) { o.action = Options::Action::help; }},
    {"--version", "", "Print the version", [](Options& o, Value) { o.action = Options::Action::version; }},
});

}  // namespace

std::span<const Flag> all_flags() { return flags; }

}  // namespace diffcause
