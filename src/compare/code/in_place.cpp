#include "compare/code/in_place.h"

#include <algorithm>

#include "compare/code/find_functions.h"
#include "compare/code/function_diff.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Role = LoadedSection::Role;

/// In less code than this, the whole analysis costs little, and also knows functions that traded places.
constexpr std::uint64_t least_code = 4 * mebibyte;
constexpr std::size_t most_changes = 256;
/// How far from a change its function is taken to reach, if nothing shows where that starts or ends.
constexpr std::uint64_t reach = 16 * kibibyte;
constexpr std::uint64_t function_alignment = 16;

/// Where two texts of one size differ, in order. Of more than `most_changes`, some may be missing.
std::vector<std::size_t> changed_offsets(Sides<std::string_view> bytes) {
  constexpr std::size_t part_size = 4 * mebibyte;
  std::vector<std::vector<std::size_t>> parts((bytes.left.size() + part_size - 1) / part_size);
  for_each_index(parts.size(), [&](std::size_t part) {
    const std::size_t end = std::min(bytes.left.size(), (part + 1) * part_size);
    for (std::size_t at = part * part_size; parts[part].size() <= most_changes; ++at) {
      at += common_prefix_size(bytes.left.substr(at, end - at), bytes.right.substr(at));
      if (at == end) break;
      parts[part].push_back(at);
    }
  });
  std::vector<std::size_t> offsets;
  for (const std::vector<std::size_t>& part : parts) offsets.insert(offsets.end(), part.begin(), part.end());
  return offsets;
}

/// Linkers for x86 fill the gaps between functions with int3.
bool follows_padding(const Function& code, std::uint64_t address) {
  const std::string_view before = code.bytes.substr(0, address - code.address);
  return before.ends_with("\xcc\xcc") || before.ends_with("\xc3\xcc");
}

/// The part of open-ended code that is taken for the function at `address`.
Range window_around(const Function& left, const Function& right, std::uint64_t address) {
  const auto is_boundary = [&](std::uint64_t at) { return follows_padding(left, at) && follows_padding(right, at); };
  const std::uint64_t aligned = address - address % function_alignment;
  std::uint64_t begin = aligned;
  while (begin > left.address && aligned - begin < reach && !is_boundary(begin)) begin -= function_alignment;
  std::uint64_t end = aligned + function_alignment;
  while (end < left.end() && end - aligned < reach && !is_boundary(end)) end += function_alignment;
  return {std::max(begin, left.address), std::min(end, left.end())};
}

Function piece_of(const Function& code, Range range) {
  Function piece{range.begin == code.address ? code.name : "", range.begin,
                 code.bytes.substr(range.begin - code.address, range.size())};
  piece.is_thumb = code.is_thumb;
  return piece;
}

/// Gives both sides the same functions, and cuts windows out of the code that has no outline. Equal code without a
/// name is dropped, so that an address in it is named by its section.
void cut_alike(Binary& left, Binary& right, const std::vector<std::uint64_t>& changes) {
  Sides<std::vector<Function>> kept;
  for (Function& function : left.functions) {
    Function other = function;
    const LoadedSection& section = *right.program.section_at(function.address);
    other.bytes = section.bytes.slice(function.address - section.address, function.bytes.size()).view();
    if (!function.is_open_ended || function.bytes.size() <= 2 * reach) {
      function.is_open_ended = other.is_open_ended = false;
      kept.left.push_back(std::move(function));
      kept.right.push_back(std::move(other));
      continue;
    }
    std::uint64_t reached = function.address;
    for (auto change = changes.begin();
         (change = std::lower_bound(change, changes.end(), reached)) != changes.end() && function.contains(*change);) {
      Range window = window_around(function, other, *change);
      window.begin = std::max<std::uint64_t>(window.begin, reached);
      kept.left.push_back(piece_of(function, window));
      kept.right.push_back(piece_of(other, window));
      reached = window.end;
    }
  }
  left.set_functions(std::move(kept.left));
  right.set_functions(std::move(kept.right));
}

}  // namespace

std::optional<std::vector<std::uint64_t>> changes_in_place(const Program& left, const Program& right) {
  std::uint64_t code_size = 0;
  for (const LoadedSection& section : left.sections) code_size += section.role == Role::code ? section.size : 0;
  if (code_size < least_code || left.machine == Machine::wasm || left.placement != right.placement ||
      left.links != right.links)
    return std::nullopt;
  std::vector<std::uint64_t> changes;
  for (std::size_t i = 0; i < left.sections.size(); ++i) {
    const LoadedSection& section = left.sections[i];
    const Sides<std::string_view> bytes{section.bytes.view(), right.sections.at(i).bytes.view()};
    if (section.role == Role::data || section.name == ".note.gnu.build-id") continue;
    if (bytes.left.size() != bytes.right.size() || (section.role != Role::code && bytes.left != bytes.right))
      return std::nullopt;
    if (section.role != Role::code) continue;
    for (const std::size_t offset : changed_offsets(bytes)) changes.push_back(section.address + offset);
    if (changes.size() > most_changes) return std::nullopt;
  }
  return changes;
}

Difference functions_in_place(Binary& left, Binary& right, const std::vector<std::uint64_t>& changes,
                              const Scope& scope) {
  outline_functions(left);
  cut_alike(left, right, changes);
  const auto is_changed = [&changes](const Function& function) {
    const auto change = std::ranges::lower_bound(changes, function.address);
    return change != changes.end() && function.contains(*change);
  };
  const auto is_wanted = [&is_changed](const Function& function) { return function.is_stub || is_changed(function); };
  scan_functions(left, is_wanted, scope.options.deadline);
  scan_functions(right, is_wanted, scope.options.deadline);

  std::vector<Sides<const Function*>> changed;
  for (std::size_t i = 0; i < left.functions.size(); ++i) {
    left.functions[i].partner = &right.functions.at(i);
    right.functions[i].partner = &left.functions[i];
    if (!is_changed(left.functions[i])) continue;
    left.functions[i].is_shaped_like_partner = have_same_shape(left.functions[i], right.functions[i]);
    changed.push_back({&left.functions[i], &right.functions[i]});
  }
  Correspondence places(left, right);
  places.set_runs({{0, 0, UINT64_MAX}}, {});
  Difference node{
      .left_title = "functions", .right_title = "functions", .children = function_diffs(changed, places, scope)};
  if (std::optional<Difference> further = further_functions(changed, scope))
    node.children.push_back(*std::move(further));
  return node;
}

}  // namespace diffcause
