// The jump table of a `switch` in position-independent code holds distances, which need no fixup, and so nothing in the
// file lists them. They are known by where they lead: into code, and some into the function that uses the table.

#include "compare/code/find_pointers.h"

#include <algorithm>
#include <map>

#include "formats/code/scanners.h"

namespace diffcause {
namespace {

constexpr std::uint32_t jump_table_entry = UINT32_MAX;

/// Read-only data that code refers to, and a function that does.
std::multimap<std::uint64_t, const Function*> table_candidates(const Binary& binary) {
  std::multimap<std::uint64_t, const Function*> candidates;
  for (const Function& function : binary.functions) {
    for (const Reference& reference : function.references) {
      const LoadedSection* section = reference.target && reference.use == Operand::Use::data
                                         ? binary.program.section_at(*reference.target)
                                         : nullptr;
      if (section != nullptr && section->role == LoadedSection::Role::data && !section->writable)
        candidates.emplace(*reference.target, &function);
    }
  }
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
    if (function != nullptr && !std::ranges::binary_search(function->starts, target - function->address)) break;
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

/// Rust and Go keep the length of a string after the pointer to it. That stands for the string's last byte.
void add_string_lengths(const Binary& binary, std::vector<Fixup>& out) {
  const auto word = static_cast<std::uint8_t>(binary.program.word_size);
  for (const Fixup& pointer : binary.pointers) {
    const std::size_t length =
        pointer.target && pointer.symbol.empty() ? binary.string_at(*pointer.target).value_or("").size() : 0;
    const std::uint64_t next = pointer.address + word;
    if (length >= 8 && binary.program.number_at(next, word) == length &&
        fixups_in(binary.pointers, pointer.address + 1, next + word).empty()) {
      out.push_back({.address = next, .size = word, .type = string_length, .target = *pointer.target + length - 1});
    }
  }
}

/// In a program at a fixed address, text and numbers can look like pointers. None leads into an instruction.
bool is_mere_number(const Binary& binary, const Fixup& fixup) {
  if (!binary.program.is_fixed || !fixup.target || !fixup.symbol.empty() || fixup.size == 0) return false;
  const Function* function = binary.function_at(*fixup.target);
  return function != nullptr && !function->starts.empty() &&
         !std::ranges::binary_search(function->starts, binary.without_mode(*fixup.target) - function->address);
}

/// In an object file the entries do have fixups, which count from themselves and not from the table.
bool rebase_fixups(std::vector<Fixup>& pointers, std::uint64_t start, std::uint64_t limit) {
  const auto first = std::ranges::lower_bound(pointers, start, {}, &Fixup::address);
  auto entry = first;
  for (std::uint64_t address = start; entry != pointers.end() && entry->address == address && address < limit;
       ++entry, address += 4) {
    if (entry->is_distance && entry->target) *entry->target -= address - start;
  }
  return entry != first;
}

}  // namespace

void find_pointers(Binary& binary) {
  std::vector<Fixup>& pointers = binary.pointers;
  pointers.clear();
  for (const Fixup& fixup : binary.details.fixups) {
    if (binary.function_at(fixup.address) == nullptr && !is_mere_number(binary, fixup)) pointers.push_back(fixup);
  }

  std::vector<Fixup> entries;
  const auto candidates = table_candidates(binary);
  for (auto first = candidates.begin(); first != candidates.end();) {
    const std::uint64_t start = first->first;
    const auto last = candidates.upper_bound(start);
    const std::uint64_t limit =
        std::min(last != candidates.end() ? last->first : UINT64_MAX, binary.program.section_at(start)->end());
    const auto leads_to_user = [&](const Fixup& entry) {
      return std::any_of(first, last, [&entry](const auto& user) { return user.second->contains(*entry.target); });
    };
    if (start % 4 == 0 && !rebase_fixups(pointers, start, limit)) {
      const std::uint64_t from_global = binary.program.global_pointer.value_or(start);
      std::vector<Fixup> table;
      for (const auto& [base, size] : {std::pair{start, 4}, {start, 8}, {from_global, 4}, {from_global, 8}}) {
        table = read_table(binary, start, limit, base, size);
        if (table.size() >= 2 && std::ranges::any_of(table, leads_to_user)) break;
        table.clear();
      }
      if (table.empty()) table = read_string_table(binary, start, limit);
      entries.insert(entries.end(), table.begin(), table.end());
    }
    first = last;
  }
  add_string_lengths(binary, entries);
  std::ranges::sort(entries, {}, &Fixup::address);
  const auto middle = pointers.insert(pointers.end(), entries.begin(), entries.end());
  std::ranges::inplace_merge(pointers, middle, {}, &Fixup::address);
}

}  // namespace diffcause
