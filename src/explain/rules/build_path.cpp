#include "explain/rules/build_path.h"

#include <algorithm>

#include "io/text.h"

namespace diffcause {
namespace {

// Matching tries every known pair, so a hostile input must not teach us many.
constexpr std::size_t most_directories = 64;
constexpr std::size_t replaced_throughout = 3;

bool is_name_character(char c) {
  return is_letter(c) || is_digit(c) || std::string_view("._-+~@%#").find(c) != std::string_view::npos ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool is_build_area(std::string_view directory) {
  static const Regex area(
      R"(^/(usr/(local/)?src|usr/ports|usr/obj|dev/shm|var/tmp|var/folders)\b|build|jenkins|workspace|/mock/)");
  return area.found_in(directory);
}

/// Where programs are installed and configured. Nobody builds there, and a change there matters.
bool is_system_directory(std::string_view directory) {
  static const Regex system(
      R"((?i)^(/(usr|etc|s?bin|lib\d*|boot|dev|proc|sys|rustc|nix/store)|[a-z]:\\(Windows|Program))(\b|$))");
  return system.found_in(directory) && !is_build_area(directory);
}

/// Where services keep their data. Some people build there too, but it takes firm evidence.
bool is_data_directory(std::string_view directory) {
  static const Regex data(R"(^/(opt|srv|var|run)(/|$))");
  return data.found_in(directory) && !is_build_area(directory);
}

std::optional<std::pair<std::string, std::string>> replaced_directories(std::string_view left, std::string_view right) {
  std::string_view shared = left.substr(left.size() - common_suffix_size(left, right));
  shared.remove_prefix(std::min(shared.find_first_of("/\\"), shared.size()));
  // One directory may lie inside the other, and each must keep a name.
  if (shared.size() == std::min(left.size(), right.size()))
    shared.remove_prefix(std::min(shared.find_first_of("/\\", 1), shared.size()));
  left.remove_suffix(shared.size());
  right.remove_suffix(shared.size());
  const auto is_plausible = [](std::string_view path) {
    return path.size() > 1 && (path[0] == '/' || path[1] == ':') && !is_system_directory(path);
  };
  if (!is_plausible(left) || !is_plausible(right) || left == right) return std::nullopt;
  return std::pair<std::string, std::string>(left, right);
}

/// Names that a compiler records, and that a program has no reason to open. Scripts are sources only to their bytecode,
/// their documentation and their source maps.
bool is_source_file(std::string_view path, const ChangedFile& file) {
  static const Regex compiled(
      R"(\.(c|h|cc|[ch]pp|[ch]xx|c\+\+|hh|tcc|inl|ipp|cu|mm?|[Ss]|rs|go|[fF](90)?|ad[bs]|hs|mli?|vala|swift|zig|yy?|ll?|pyx|xs|o|obj|pdb|gcda|dwo|pas|java|kt|cs|erl)$)");
  static const Regex interpreted(R"(\.(py|pm|rb|[cm]?[jt]sx?|s?css|lua)$)");
  const bool only_cites = file.node->format == "pyc" || file.is_documentation() || file.name.ends_with(".map") ||
                          file.name.ends_with(".html");
  return compiled.found_in(path) || (only_cites && interpreted.found_in(path));
}

bool ends_component(std::string_view text, std::string_view span) {
  const char next = character_after(text, span);
  const std::string_view rest = text.substr(position_in(text, span) + span.size());
  return !is_name_character(next) || rest == "." || rest.starts_with(". ") || rest.starts_with(".\n");
}

}  // namespace

BuildPaths::BuildPaths(const std::deque<ChangedFile>& files) {
  for (const ChangedFile& file : files) {
    for (const auto& [fact, node] : file.changes) {
      if (!fact.left || !fact.right) continue;
      if (fact.kind == Kind::build_path) learn(replaced_directories(*fact.left, *fact.right));
      if (fact.kind == Kind::text && fact.left->find_first_of("/\\") != std::string::npos) weigh_paths(fact, file);
    }
  }
  for (Directories& directories : likely_) learn(std::move(directories));
}

void BuildPaths::weigh_paths(const Change& fact, const ChangedFile& file) {
  static const Regex absolute_path(
      R"((?:(?:(?<![\w./~+\-])|(?<=-[IL])|(?<=file://))/(?!/)|(?<!\w)[A-Za-z]:[\\/])[\w./\\~+@%#\-\x80-\xff]*[\w~+@%#\-\x80-\xff])");
  const std::string_view left = *fact.left;
  const std::string_view right = *fact.right;
  const auto after = [](std::string_view text, std::string_view path) {
    return absolute_path.find(text, position_in(text, path) + path.size());
  };
  for (auto a = absolute_path.find(left), b = absolute_path.find(right); a && b;
       a = after(left, *a), b = after(right, *b)) {
    if (a != b) weigh({*a, *b}, parting_of(fact, file, left, right, position_in(left, *a)));
  }
}

void BuildPaths::weigh(const Spans& paths, const Parting& start) {
  static const Regex says_build(
      R"((?i)(((build|src|source|obj|top|comp|start)[_ -]?(dir|root|path|tree|folder)|\b[PC]WD|_where)\w*\W{1,8}|prefix-map=)\z|)"
      R"((built|compiled|configured|generated)\b.{0,50} (in|at|under):? \W?\z)");
  static const Regex is_variable(R"(\$\{?\w+\}?\W*\z)");
  static const Regex says_source(
      R"((?i)((built|compiled|configured|generated)\b.{0,50} from( \w+){0,3}|\bsource:) \W?\z)");
  static const Regex run_path(R"(R(UN)?PATH|LC_RPATH)");
  static const Regex build_tree(R"((?i)/(\.libs|_?build[\w.-]*|debian/tmp|obj[\w.-]*|target|bazel-out|blib)(/|$))");

  const ChangedFile& file = start.file;
  const auto directories = replaced_directories(paths.left, paths.right);
  if (!directories || known_.contains(*directories)) return;
  const std::string_view tail = paths.left.substr(directories->first.size());
  // Anyone can put a library in a temporary folder, so a run path that moves into one is a change.
  static const Regex temporary(R"(^/(tmp|var/tmp|dev/shm)/)");
  const bool in_build_trees = build_tree.found_in(paths.left) && build_tree.found_in(paths.right) &&
                              temporary.found_in(paths.left) == temporary.found_in(paths.right);
  std::set<std::string>& tails = seen_[*directories];
  tails.emplace(tail);
  // In a script, a path is something that it will use.
  const bool only_recorded = file.is_compiled() || file.is_documentation() || run_path.found_in(start.context) ||
                             file.name.ends_with(".la") || file.name.ends_with(".pc");
  const bool is_used = start.is_in_statement();
  // The name of a field, or else the words before the path.
  const std::string_view label =
      start.lead.empty() ? std::string_view(start.context).substr(0, start.context.find(paths.left.substr(0, 8)))
                         : start.lead;
  const bool is_named = (is_source_file(tail, file) && !is_used) ||
                        (says_build.found_in(label) && !is_variable.found_in(label)) ||
                        (!tail.empty() && says_source.found_in(label));
  const bool is_suggested =
      (in_build_trees && (only_recorded || tails.size() > 1)) || (tails.size() >= replaced_throughout && only_recorded);
  if (is_source_file(tail, file) && file.is_compiled()) {
    learn(directories);
  } else if (is_named ||
             (is_suggested && !is_data_directory(directories->first) && !is_data_directory(directories->second))) {
    likely_.push_back(*directories);
  }
}

void BuildPaths::learn(std::optional<Directories> directories) {
  // One directory on the left was one directory on the right, and the firmest evidence comes first.
  const auto contradicts = [&](const Directories& known) {
    return known.first == directories->first || known.second == directories->second;
  };
  if (directories && known_.size() < most_directories && std::ranges::none_of(known_, contradicts))
    known_.insert(*std::move(directories));
}

std::optional<SpanMatch> BuildPaths::operator()(const Parting& parting) const {
  for (const auto& [left, right] : known_) {
    const std::optional<Spans> spans = spans_reading(left, right, parting);
    if (spans && ends_component(parting.left, spans->left) && ends_component(parting.right, spans->right))
      return SpanMatch{{Cause::build_path}, *spans};
  }
  return std::nullopt;
}

}  // namespace diffcause
