// The jump table of a `switch` in position-independent code holds distances, which need no fixup, and so nothing in the
// file lists them. They are known by where they lead: into code, and some into the function that uses the table.

#include "compare/code/find_pointers.h"

#include <algorithm>
#include <iterator>

#include "compare/code/text_bytes.h"
#include "formats/code/scanners.h"

namespace diffcause {
namespace {

struct Candidate {
  std::uint64_t address = 0;
  const Function* user = nullptr;
};

/// Read-only data that code refers to, by address.
std::vector<Candidate> table_candidates(const Binary& binary) {
  std::vector<Candidate> candidates;
  for (const Function& function : binary.functions) {
    for (const Reference& reference : function.references.all()) {
      if (!reference.target || reference.use != Operand::Use::data) continue;
      const LoadedSection* section = binary.program.section_at(*reference.target);
      if (section != nullptr && section->holds_constants()) candidates.push_back({*reference.target, &function});
    }
  }
  std::ranges::sort(candidates, {}, &Candidate::address);
  return candidates;
}

std::vector<Fixup> read_table(const Binary& binary, std::uint64_t start, std::uint64_t limit, std::uint64_t base,
                              std::uint8_t size) {
  std::vector<Fixup> entries;
  for (std::uint64_t address = start; address + size <= limit; address += size) {
    const std::optional<std::uint64_t> distance = binary.program.number_at(address, size);
    if (!distance) break;
    const std::uint64_t target = base + sign_extend(*distance, 8 * size);
    const Function* function = binary.function_at(target);
    // A case that cannot happen leads to the end of its function.
    if (function == nullptr && binary.function_at(target - 1) == nullptr) break;
    if (function != nullptr && !function->starts.has(target - function->address)) break;
    entries.push_back({.address = address, .size = size, .type = jump_table_entry, .target = target});
  }
  return entries;
}

/// clang stores an array of pointers to strings as distances too.
std::vector<Fixup> read_string_table(const Binary& binary, std::uint64_t start, std::uint64_t limit) {
  std::vector<Fixup> entries;
  std::size_t whole_strings = 0;
  for (std::uint64_t address = start; address + 4 <= limit; address += 4) {
    const std::uint64_t target = start + sign_extend(binary.program.number_at(address, 4).value_or(0), 32);
    if ((target >= start && target < address + 4) || binary.string_at(target).value_or("").empty()) break;
    whole_strings += binary.is_inside_string(target) ? 0 : 1;
    entries.push_back({.address = address, .size = 4, .type = jump_table_entry, .target = target});
  }
  // Any small number leads into some string, but seldom to its start.
  return whole_strings >= 2 && 3 * whole_strings >= 2 * entries.size() ? entries : std::vector<Fixup>();
}

/// Rust's strings have no NUL to know them by. They come before their table, and further off than most numbers reach.
std::vector<Fixup> read_slice_table(const Binary& binary, std::uint64_t start, std::uint64_t limit) {
  constexpr std::uint64_t nearest = 16;
  std::vector<Fixup> entries;
  const std::uint64_t floor = binary.program.section_at(start)->address;
  bool is_far = false;
  for (std::uint64_t address = start; address + 4 <= limit; address += 4) {
    const std::uint64_t target = start + sign_extend(binary.program.number_at(address, 4).value_or(0), 32);
    if (target < floor || target >= start ||
        !is_ascii_text(static_cast<char>(binary.program.number_at(target, 1).value_or(0))))
      break;
    is_far = is_far || start - target > nearest;
    entries.push_back({.address = address, .size = 4, .type = jump_table_entry, .target = target});
  }
  return is_far && entries.size() >= 2 ? entries : std::vector<Fixup>();
}

/// One number in every lane. A table of strings that were all the same would be of no use.
bool is_vector_constant(const Binary& binary, const std::vector<Fixup>& table) {
  return !table.empty() && binary.function_at(*table.front().target) == nullptr &&
         std::ranges::count(table, table.front().target, &Fixup::target) == std::ssize(table);
}

/// In a program at a fixed address, text and numbers can look like pointers. None leads into an instruction.
bool is_mere_number(const Binary& binary, const Fixup& fixup) {
  if (!binary.program.is_fixed || !fixup.target || !fixup.symbol.empty() || fixup.size == 0) return false;
  const Function* function = binary.function_at(*fixup.target);
  return function != nullptr && function->is_mid_instruction(binary.without_mode(*fixup.target));
}

/// In an object file the entries do have fixups, which count from themselves and not from the table.
bool rebase_fixups(Binary& binary, std::uint64_t start, std::uint64_t limit) {
  const auto first = std::ranges::lower_bound(binary.pointers, start, {}, &Fixup::address);
  auto entry = first;
  for (std::uint64_t address = start;
       entry != binary.pointers.end() && entry->get().address == address && address < limit; ++entry, address += 4) {
    if (!entry->get().is_distance || !entry->get().target) continue;
    Fixup& rebased = binary.found_pointers.emplace_back(*entry);
    rebased.target = rebased.target.value_or(0) - (address - start);
    *entry = rebased;
  }
  return entry != first;
}

}  // namespace

void find_pointers(Binary& binary) {
  binary.found_pointers.clear();
  std::vector<Pointer> pointers;
  pointers.reserve(binary.details.fixups.size());
  for (const Fixup& fixup : binary.details.fixups) {
    if (binary.function_at(fixup.address) == nullptr && !is_mere_number(binary, fixup)) pointers.emplace_back(fixup);
  }

  binary.set_pointers(std::move(pointers));
  if (binary.program.machine == Machine::wasm) return;

  std::vector<Pointer> entries;
  const auto candidates = table_candidates(binary);
  for (auto first = candidates.begin(); first != candidates.end();) {
    const std::uint64_t start = first->address;
    const auto last =
        std::find_if(first, candidates.end(), [start](const Candidate& next) { return next.address != start; });
    const std::uint64_t limit =
        std::min(last != candidates.end() ? last->address : UINT64_MAX, binary.program.section_at(start)->end());
    const auto leads_to_user = [&](const Fixup& entry) {
      return std::any_of(first, last, [&entry](const Candidate& use) { return use.user->contains(*entry.target); });
    };
    if (start % 4 == 0 && !rebase_fixups(binary, start, limit)) {
      const std::uint64_t from_global = binary.program.global_pointer.value_or(start);
      std::vector<Fixup> table;
      for (const auto& [base, size] : {std::pair{start, 4}, {start, 8}, {from_global, 4}, {from_global, 8}}) {
        table = read_table(binary, start, limit, base, size);
        if (table.size() >= 2 && std::ranges::any_of(table, leads_to_user)) break;
        table.clear();
      }
      if (table.empty()) table = read_string_table(binary, start, limit);
      if (table.empty()) table = read_slice_table(binary, start, limit);
      if (is_vector_constant(binary, table)) table.clear();
      for (Fixup& entry : table) entries.emplace_back(binary.found_pointers.emplace_back(std::move(entry)));
    }
    first = last;
  }
  std::ranges::sort(entries, {}, &Fixup::address);
  std::vector<Pointer> all;
  all.reserve(binary.pointers.size() + entries.size());
  std::ranges::merge(binary.pointers, entries, std::back_inserter(all), {}, &Fixup::address, &Fixup::address);
  binary.set_pointers(std::move(all));
}

}  // namespace diffcause
