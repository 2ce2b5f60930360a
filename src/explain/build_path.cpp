#include "explain/build_path.h"

#include <algorithm>
#include <array>

#include "io/text.h"

namespace diffcause {
namespace {

// Matching tries every known pair, so a hostile input must not teach us many.
constexpr std::size_t most_directories = 64;

bool is_path_character(char c) {
  return is_letter(c) || is_digit(c) || std::string_view("/._-+~@%#").find(c) != std::string_view::npos ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// The absolute path that `text` has at `position`, if any. An option such as -I may stand before it.
std::string_view absolute_path_at(std::string_view text, std::size_t position) {
  std::size_t begin = position;
  while (begin > 0 && is_path_character(text[begin - 1])) --begin;
  std::size_t end = position;
  while (end < text.size() && is_path_character(text[end])) ++end;
  std::string_view path = text.substr(begin, end - begin);
  if (path.starts_with("-I") || path.starts_with("-L")) path.remove_prefix(2);
  return path.starts_with('/') ? path : std::string_view();
}

/// Names that a compiler records, and that a program has no reason to open.
bool is_source_file(std::string_view path) {
  constexpr auto suffixes = std::to_array<std::string_view>(
      {".c",  ".h",  ".cc",   ".cpp",   ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".tcc", ".inl", ".ipp",
       ".cu", ".m",  ".mm",   ".S",     ".s",   ".rs",  ".go", ".f",   ".f90", ".F90", ".adb", ".ads",
       ".hs", ".ml", ".vala", ".swift", ".zig", ".y",   ".l",  ".pyx", ".xs",  ".o"});
  return std::ranges::any_of(suffixes, [path](std::string_view suffix) { return path.ends_with(suffix); });
}

/// Where programs are installed and configured. Nobody builds there, and a change there matters.
bool is_system_directory(std::string_view directory) {
  const std::string path = std::string(directory) + "/";
  const auto is_under = [&path](std::string_view root) { return path.starts_with(root); };
  constexpr auto build_areas =
      std::to_array<std::string_view>({"/usr/src/", "/usr/local/src/", "/usr/ports/", "/usr/obj/", "/dev/shm/"});
  constexpr auto system = std::to_array<std::string_view>(
      {"/usr/", "/etc/", "/bin/", "/sbin/", "/lib/", "/lib64/", "/boot/", "/dev/", "/proc/", "/sys/"});
  return std::ranges::any_of(system, is_under) && std::ranges::none_of(build_areas, is_under);
}

bool ends_component(std::string_view text, std::size_t end) {
  return end == text.size() || text[end] == '/' || !is_path_character(text[end]) ||
         (text[end] == '.' && ends_component(text, end + 1) && text.substr(end + 1, 1) != ".");
}

}  // namespace

BuildPaths::BuildPaths(const std::deque<ChangedFile>& files) {
  for (const ChangedFile& file : files) {
    for (const auto& [fact, node] : file.changes) {
      if (!fact.left || !fact.right) continue;
      if (fact.kind == Kind::build_path) learn(*fact.left, *fact.right);
      if (fact.kind == Kind::text) learn_from_source_names(*fact.left, *fact.right);
    }
  }
}

void BuildPaths::learn_from_source_names(std::string_view left, std::string_view right) {
  const std::size_t parting = common_prefix_size(left, right);
  const std::string_view left_path = absolute_path_at(left, parting);
  const std::string_view right_path = absolute_path_at(right, parting);
  if (is_source_file(left_path) && base_name(left_path) == base_name(right_path)) learn(left_path, right_path);
}

void BuildPaths::learn(std::string_view left_path, std::string_view right_path) {
  std::string_view shared = left_path.substr(left_path.size() - common_suffix_size(left_path, right_path));
  shared.remove_prefix(std::min(shared.find('/'), shared.size()));
  // One directory may lie inside the other, and each must keep a name.
  if (shared.size() == std::min(left_path.size(), right_path.size()))
    shared.remove_prefix(std::min(shared.find('/', 1), shared.size()));
  left_path.remove_suffix(shared.size());
  right_path.remove_suffix(shared.size());
  const auto is_plausible = [](std::string_view path) {
    return path.size() > 1 && path.starts_with('/') && !is_system_directory(path);
  };
  if (is_plausible(left_path) && is_plausible(right_path) && directories_.size() < most_directories)
    directories_.emplace(left_path, right_path);
}

std::optional<SpanMatch> BuildPaths::operator()(const Parting& parting) const {
  for (const auto& [left, right] : directories_) {
    // Where one directory starts the other, the strings can agree for longer than the directories do.
    const std::size_t longest = std::max(left.size(), right.size());
    for (std::size_t start = parting.at - std::min(parting.at, longest); start <= parting.at; ++start) {
      if (!parting.left.substr(start).starts_with(left) || !parting.right.substr(start).starts_with(right)) continue;
      const SpanMatch match{{Cause::build_path}, start + left.size(), start + right.size()};
      if (ends_component(parting.left, match.left_end) && ends_component(parting.right, match.right_end)) return match;
    }
  }
  return std::nullopt;
}

}  // namespace diffcause
