#include "compare/code/option_marks.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "io/tasks.h"

namespace diffcause {
namespace {

using Imports = std::set<std::string_view>;

Imports imports_of(const Binary& binary) {
  Imports names;
  for (const Fixup& fixup : binary.details.fixups) {
    if (!fixup.symbol.empty()) names.insert(fixup.bare_symbol());
  }
  return names;
}

bool is_fortified(std::string_view name) { return name.size() > 6 && name.starts_with("__") && name.ends_with("_chk"); }

/// Such as `__printf_chk`, if the other side fortifies nothing and calls `printf` in its place.
std::optional<std::string> fortified_only_in(const Imports& side, const Imports& other) {
  if (std::ranges::any_of(other, is_fortified)) return std::nullopt;
  const auto found = std::ranges::find_if(side, [&other](std::string_view name) {
    return is_fortified(name) && other.contains(name.substr(2, name.size() - 6));
  });
  return found != side.end() ? std::optional<std::string>(*found) : std::nullopt;
}

std::optional<std::string> protector_in(const Imports& imports) {
  const auto found =
      std::ranges::find_if(imports, [](std::string_view name) { return name.ends_with("__stack_chk_fail"); });
  return found != imports.end() ? std::optional<std::string>(*found) : std::nullopt;
}

/// By the encodings in volume 2 of Intel's manual. Empty for what every x86-64 has.
std::string_view x86_extension(std::string_view instruction, bool is_64_bit) {
  const auto is_legacy_prefix = [](unsigned char byte) {
    return (byte & 0xe7U) == 0x26 || (byte & 0xfcU) == 0x64 || byte == 0xf0 || byte == 0xf2 || byte == 0xf3;
  };
  std::size_t start = std::ranges::find_if_not(instruction, is_legacy_prefix) - instruction.begin();
  const auto at = [&](std::size_t i) -> unsigned {
    return start + i < instruction.size() ? static_cast<unsigned char>(instruction[start + i]) : 0;
  };
  // In 32 bits, the same bytes with an operand in memory are BOUND, LES and LDS.
  const bool is_vector = is_64_bit || at(1) >= 0xc0;
  if (is_vector && at(0) == 0x62) return (at(1) & 7U) == 4 ? "APX" : "AVX-512";
  if (is_vector && at(0) == 0xc5) return "AVX";
  if (is_vector && at(0) == 0xc4) {
    const unsigned map = at(1) & 0x1fU;
    const unsigned opcode = at(3);
    if (map >= 2 && opcode >= 0xf0) return "BMI";
    return map == 2 && opcode >= 0x90 && opcode < 0xc0 && (opcode & 0xfU) >= 6 ? "FMA" : "AVX";
  }
  if (is_64_bit && (at(0) & 0xf0U) == 0x40) ++start;
  if (at(0) != 0x0f) return {};
  if (at(1) == 0xb8) return "POPCNT";
  const bool is_ssse3 = at(1) == 0x38 ? at(2) < 0x10 || (at(2) >= 0x1c && at(2) <= 0x1e) : at(2) == 0x0f;
  if (at(1) == 0x38 || at(1) == 0x3a) return is_ssse3 ? "SSSE3" : at(2) < 0x64 && at(2) != 0x44 ? "SSE4" : "";
  return {};
}

std::string_view arm64_extension(std::string_view instruction) {
  return instruction.size() == 4 && (static_cast<unsigned char>(instruction[3]) & 0x1eU) == 0x04 ? "SVE" : "";
}

using Counts = std::map<std::string_view, std::size_t>;

void count_extensions(const Program& program, const Function& function, Counts& counts) {
  if (function.is_data) return;
  function.starts.for_each_in(function.bytes, [&](std::uint32_t start, std::string_view instruction) {
    const std::string_view name = program.machine == Machine::x86 ? x86_extension(instruction, program.word_size == 8)
                                                                  : arm64_extension(instruction);
    if (!name.empty() && !std::ranges::binary_search(function.data_starts, start)) ++counts[name];
  });
}

std::optional<std::string> extensions_only_in(const Counts& side, const Counts& other) {
  // One such instruction may be data that was taken for code.
  constexpr std::size_t least_uses = 2;
  std::string names;
  std::size_t uses = 0;
  for (const auto& [name, count] : side) {
    // With AVX, a compiler spells the instructions of SSE in another way.
    if (other.contains(name) || (name.starts_with("SS") && other.contains("AVX"))) continue;
    names.append(names.empty() ? "" : ", ").append(name);
    uses += count;
  }
  return uses >= least_uses ? std::optional(names) : std::nullopt;
}

}  // namespace

std::vector<Change> hardening_marks(const Binary& left, const Binary& right,
                                    const std::vector<Sides<const Function*>>& changed) {
  // A patch can change one call, or give one function an array.
  constexpr std::ptrdiff_t least_fortified = 3;
  const std::ptrdiff_t count = std::ranges::count_if(
      changed, [](const auto& pair) { return !(pair.left != nullptr ? pair.left : pair.right)->is_stub; });
  if (count == 0) return {};
  const Sides<Imports> imports{imports_of(left), imports_of(right)};
  std::vector<Change> marks = {
      {Kind::linking, "", "stack protector", protector_in(imports.left), protector_in(imports.right)}};
  if (count >= least_fortified) {
    marks.push_back({Kind::linking, "", "fortified function", fortified_only_in(imports.left, imports.right),
                     fortified_only_in(imports.right, imports.left)});
  }
  std::erase_if(marks, [](const Change& mark) { return mark.left.has_value() == mark.right.has_value(); });
  return marks;
}

std::vector<Change> instruction_set_marks(const Program& program, const std::vector<Sides<const Function*>>& changed) {
  if (program.machine != Machine::x86 && program.machine != Machine::arm64) return {};
  Sides<Counts> counts;
  Sides<bool> has_code{};
  const auto count = [&](const Function* Sides<const Function*>::* side, Counts& found, bool& has_any) {
    for (const Sides<const Function*>& pair : changed) {
      if (pair.*side == nullptr) continue;
      count_extensions(program, *(pair.*side), found);
      has_any = true;
    }
  };
  run_both([&] { count(&Sides<const Function*>::left, counts.left, has_code.left); },
           [&] { count(&Sides<const Function*>::right, counts.right, has_code.right); });
  Change mark{Kind::linking, "", "used on one side only", extensions_only_in(counts.left, counts.right),
              extensions_only_in(counts.right, counts.left)};
  // Functions that were only added tell of a patch.
  if (!has_code.left || !has_code.right || (!mark.left && !mark.right)) return {};
  return {std::move(mark)};
}

}  // namespace diffcause
