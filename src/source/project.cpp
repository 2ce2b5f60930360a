// One set of patterns reads every language, since a value crosses several on its way from a command to the product.
// They know the usual ways to give a name a value, and no more. What they get wrong is outweighed when lines are
// ranked.

#include "source/project.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "io/matches.h"
#include "io/tasks.h"
#include "io/text.h"
#include "source/overlaps.h"
#include "source/weights.h"

namespace diffcause {
namespace {

constexpr std::size_t most_bytes_kept = 16 * mebibyte;
constexpr std::size_t most_lines_kept = 500'000;
constexpr std::size_t longest_line = 600;

/// Besides its text, these are all that tells from a large tree's compiled code that it records the build.
constexpr auto clock_macros = std::to_array<std::string_view>({"__DATE__", "__TIME__", "__TIMESTAMP__"});

/// Judges files by one quick look at their text, and by their names.
class Sieve {
 public:
  explicit Sieve(std::span<const Clues> clues) : overlaps_(needles_of(clues)) {
    for (const Clues& one : clues) {
      for (const std::string& output : one.outputs) stems_.insert(stem_of(output));
      for (const Citation& citation : one.citations) cited_.insert(base_name(citation.path));
    }
  }

  [[nodiscard]] double promise(const Text& text, std::string_view content) const {
    constexpr std::size_t stride = 3;
    static constexpr std::size_t enough = 32;
    std::size_t longest = cited_.contains(base_name(text.name)) ? enough : 0;
    overlaps_.find(content, stride, [&longest](const Overlaps::Overlap& found) {
      const bool is_macro = found.needle < clock_macros.size() && found.size == clock_macros.at(found.needle).size();
      longest = std::max(longest, is_macro ? enough : found.size);
    });
    // Each is worth as much as an overlap of so many bytes.
    const std::size_t by_kind = text.is_build_file() ? 24 : text.kind != Text::Kind::code ? 12 : 1;
    const std::size_t by_name = stems_.contains(stem_of(base_name(text.name))) ? 16 : 0;
    return text.weight * static_cast<double>(std::max({std::min(longest, enough), by_kind, by_name}));
  }

 private:
  static std::string_view stem_of(std::string_view name) { return name.substr(0, name.find('.')); }

  static std::vector<std::string_view> needles_of(std::span<const Clues> clues) {
    std::vector<std::string_view> needles(clock_macros.begin(), clock_macros.end());
    for (const Clues& one : clues) {
      for (const Phrase& phrase : one.phrases) needles.emplace_back(phrase.text);
    }
    return needles;
  }

  Overlaps overlaps_;
  std::unordered_set<std::string_view> stems_;
  std::unordered_set<std::string_view> cited_;
};

void find_rules(Text& text) {
  static const Regex head(R"(^[^\t#=:][^#=:]*+:(?!:?=))");
  static const Regex chore(R"((?xi) ^ [\w.-]*? (?: clean | (?<![a-z])dist(?:check|dir)?(?![a-z]) | release | snapshot
    | tarball | upload | orig | uninstall | (?<![a-z])(?:s?rpm|tags|tests?|check)(?![a-z]) ) [\w-]* \s*: )");
  bool is_open = false;
  for (std::uint32_t i = 0; i < text.lines.size(); ++i) {
    const std::string_view line = text.lines[i];
    if (line.starts_with('\t') || (i > 0 && text.lines[i - 1].ends_with('\\'))) {
      if (is_open) text.rules.back().end = i + 1;
    } else if (head.found_in(line)) {
      text.rules.push_back({i, i + 1, chore.found_in(line)});
      is_open = true;
    } else if (line.find('=') != std::string_view::npos && !text.is_comment(i)) {
      is_open = false;
    }
  }
}

struct Entry {
  std::string_view word;
  std::uint32_t line = 0;
};

std::vector<Entry> definitions_in(const Text& text) {
  static const Regex function(
      R"(\b(?:def|sub|function|func|fn|proc)\s+\K\w+|^(?:\w[\w\s*&:]*?\b)?\K\w++(?=\s*\([^;]*$))");
  constexpr std::uint32_t longest_function = 40;
  std::vector<Entry> entries;
  for (std::uint32_t i = 0; i < text.lines.size(); ++i) {
    if (text.is_comment(i)) continue;
    for (const std::string_view name : names_defined_in(text.lines[i])) entries.push_back({name, i});
    if (!trim(text.lines[i]).starts_with("return ") || text.lines[i].find('(') == std::string_view::npos) continue;
    for (std::uint32_t above = i; above-- > i - std::min(i, longest_function);) {
      const std::optional<std::string_view> name = function.find(text.lines[above]);
      if (!name) continue;
      entries.push_back({*name, i});
      break;
    }
  }
  return entries;
}

std::vector<Entry> mentions_in(const Text& text) {
  std::vector<Entry> entries;
  if (!text.is_build_file() && text.kind != Text::Kind::script) return entries;
  for (std::uint32_t i = 0; i < text.lines.size(); ++i) {
    if (text.is_comment(i)) continue;
    for (const std::string_view word : file_words_in(text.lines[i])) {
      if (text.kind == Text::Kind::makefile || word.find('.') != std::string_view::npos) entries.push_back({word, i});
    }
  }
  return entries;
}

std::span<const LineId> look_up(const auto& index, std::string_view word) {
  const auto found = index.find(word);
  return found != index.end() ? std::span(found->second) : std::span<const LineId>();
}

}  // namespace

bool Text::is_comment(std::uint32_t line) const {
  const std::string_view text = trim(lines[line]);
  const auto starts_with_any = [text](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [text](std::string_view start) { return text.starts_with(start); });
  };
  if (!text.starts_with('#'))
    return starts_with_any({"//", "/*", "* ", "dnl ", "% ", ";;", "<!--", "-- ", "@#", ".\\\""});
  static const Regex directive(R"(^#(?:!|\s*(?:define|cmakedefine|mesondefine)\s|if|elif|include))");
  return !directive.found_in(text);
}

const Text::Rule* Text::rule_at(std::uint32_t line) const {
  const auto found = std::ranges::upper_bound(rules, line, {}, &Rule::end);
  return found != rules.end() && found->head <= line ? &*found : nullptr;
}

std::vector<std::string_view> names_defined_in(std::string_view line) {
  static const Regex definition(R"re((?x)
      (?: -D | \b ) \K [A-Za-z_]\w*+ (?= (?:\[\w*\])? \s* (?:[:+?!.]|::)? =(?![=~]) )
    | \#\s*define \s+ \K \w+
    # Calls that fill their first argument.
    | \b (?: AC_DEFINE\w* | AC_SUBST | AC_PATH_[A-Z]+ | AC_CHECK_PROGS? | (?:m4_)?define | set | SET | set_quoted | put
           | site_name | find_program | replace | sub | setProperty | strftime | sn?printf | str[nl]?c(?:py|at) | time
           | gettimeofday | gethostname | getcwd | uname ) \s* \( \s* [\["'&@%$\{]* \K \w+
    | \b (?: TIMESTAMP | OUTPUT_VARIABLE | GLOB(?:_RECURSE)? | for | foreach(?:\ my)? | set | read ) \s+ \$? \K \w+
    # What sed replaces, a property of Ant, and a key of a dictionary.
    | \b s [/|,:!\#%;+=~] [\\@%$\{\[<\#]* \K \w+
    | \b (?: property(?:\ name)? | token ) =" \K \w+
    | ["'] \K \w++ (?= ["'] \s* (?: : | => | \]\s*= ) ) )re");
  return all_matches(definition, line);
}

std::vector<std::string_view> file_words_in(std::string_view line) {
  static const Regex word(R"((?:\.[\w+-]+)*\K\.[\w+-]+|\w[\w+-]*(?:\.[\w+-]+)*)");
  return all_matches(word, line);
}

Project::Project(const SourceTree& tree, std::span<const Clues> clues, std::string_view build_log) {
  const std::vector<SourceFile>& files = tree.files();
  const Weights weights(tree, clues, build_log);
  const Sieve sieve(clues);
  struct Look {
    std::size_t file = 0;
    Text::Kind kind = Text::Kind::code;
    double weight = 0;
    double promise = 0;
    std::size_t size = 0;
  };
  std::vector<Look> looks(files.size());
  for_each_index(files.size(), [&](std::size_t i) {
    const Text text{files[i].name, kind_of(files[i].name), weights.of(files[i].name)};
    if (text.weight == 0) return;
    const Bytes content = files[i].text();
    looks[i] = {i, text.kind, text.weight, sieve.promise(text, content.view()), content.size()};
    content.release();
  });
  std::erase_if(looks, [](const Look& look) { return look.size == 0; });
  std::ranges::stable_sort(looks, std::greater(), &Look::promise);

  std::size_t bytes_left = most_bytes_kept;
  std::size_t lines_left = most_lines_kept;
  for (const Look& look : looks) {
    // One huge file must not crowd out all the others.
    if (look.size > bytes_left / 2) continue;
    bytes_left -= look.size;
    Text text{
        .name = files[look.file].name, .kind = look.kind, .weight = look.weight, .bytes = files[look.file].text()};
    const std::size_t count = count_newlines(text.bytes.view());
    if (text.bytes.empty() || count > lines_left / 2) continue;
    lines_left -= count;
    texts_.push_back(std::move(text));
  }
  std::ranges::sort(texts_, {}, &Text::name);
  index();
  find_what_is_run();
}

void Project::index() {
  std::vector<std::vector<Entry>> defined(texts_.size());
  std::vector<std::vector<Entry>> mentioned(texts_.size());
  for_each_index(texts_.size(), [&](std::size_t i) {
    Text& text = texts_[i];
    text.lines = split_lines(text.bytes.view());
    for (std::string_view& line : text.lines) line = trim_end(line.substr(0, longest_line), "\r\n");
    if (text.kind == Text::Kind::makefile) find_rules(text);
    defined[i] = definitions_in(text);
    mentioned[i] = mentions_in(text);
  });
  const auto add = [](std::vector<LineId>& lines, LineId id) {
    if (lines.empty() || lines.back() != id) lines.push_back(id);
  };
  for (std::uint32_t file = 0; file < texts_.size(); ++file) {
    for (const Entry& entry : defined[file]) add(definitions_[entry.word], {file, entry.line});
    for (const Entry& entry : mentioned[file]) add(mentions_[entry.word], {file, entry.line});
    const std::string_view name = base_name(texts_[file].name);
    add(stems_[name], {file, 0});
    for (std::size_t dot = name.find('.', 1); dot != std::string_view::npos; dot = name.find('.', dot + 1))
      add(stems_[name.substr(0, dot)], {file, 0});
  }
}

void Project::find_what_is_run() {
  // A command that has a slash in it, or what an interpreter is given.
  static const Regex command(R"re((?x)
      (?: ^\s*[@+-]* | [;&|`] | \$\((?:shell\s)? | \bCOMMAND\s ) \s* "? [\w$(){}.@/-]* / \K [\w.+-]++ (?![/:])
    | (?i: \b(?:python|perl|ruby|(?:ba)?sh|shell|awk|tclsh|lua|node)\w* [)}@]? \s+ (?:-\w+\s+)* ) ["']?
      (?: [\w$(){}.@/-]* / )? \K [\w.+-]++ (?!/) )re");
  constexpr std::size_t most_namesakes = 8;
  for (const Text& caller : texts_) {
    if (!caller.is_build_file() || caller.weight < 0.7) continue;
    for (std::uint32_t i = 0; i < caller.lines.size(); ++i) {
      const Text::Rule* rule = caller.rule_at(i);
      const bool is_command = caller.kind != Text::Kind::makefile || caller.lines[i].starts_with('\t') ||
                              caller.lines[i].find("$(shell") != std::string_view::npos;
      if (!is_command || caller.is_comment(i) || (rule != nullptr && rule->is_chore)) continue;
      for (const std::string_view name : all_matches(command, caller.lines[i])) {
        if (files_called(name).size() > most_namesakes) continue;
        for (const LineId callee : files_called(name)) texts_[callee.file].is_run = true;
      }
    }
  }
}

std::span<const LineId> Project::definitions(std::string_view name) const { return look_up(definitions_, name); }
std::span<const LineId> Project::mentions(std::string_view word) const { return look_up(mentions_, word); }
std::span<const LineId> Project::files_called(std::string_view stem) const { return look_up(stems_, stem); }

}  // namespace diffcause
