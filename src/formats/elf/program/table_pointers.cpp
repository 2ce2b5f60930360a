// Tables in data whose addresses have no relocations once they are linked, so that only their layout tells of them.

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "formats/elf/program/program.h"
#include "io/errors.h"

namespace diffcause::elf {
namespace {

/// A section of entries that start with some distances, each of which counts from its own place.
struct DistanceTable {
  std::string_view section;
  std::size_t entry_size;
  std::size_t distances;
  std::uint8_t distance_size = 4;
  std::uint32_t type = instruction_mark;
};

/// Those of Linux, whose modules have relocations instead, and of LLVM's XRay, on 64-bit machines.
constexpr auto distance_tables = std::to_array<DistanceTable>({
    {"__bug_table", 12, 2},
    {"__ex_table", 12, 2},
    {"__ksymtab", 12, 3, 4, implied},
    {"__ksymtab_gpl", 12, 3, 4, implied},
    {".orc_unwind_ip", 4, 1},
    {".retpoline_sites", 4, 1},
    {".return_sites", 4, 1},
    {".smp_locks", 4, 1},
    {"xray_fn_idx", 16, 1, 8, implied},
    {"xray_instr_map", 32, 2, 8, implied},
});

/// Visits each distance of a table as a fixup. Tells whether the section is one, and each of them leads into the
/// program.
template <typename Visit>
bool visit_distances(const Loaded& file, const LoadedSection& section, Visit visit) {
  const auto* table = std::ranges::find(distance_tables, section.name, &DistanceTable::section);
  if (table == distance_tables.end() || file.is_object() || section.role != LoadedSection::Role::data) return false;
  Reader in = file.image.reader(section.bytes);
  for (std::size_t entry = 0; entry + table->entry_size <= section.bytes.size(); entry += table->entry_size) {
    in.seek(entry);
    for (std::size_t i = 0; i < table->distances; ++i) {
      const std::uint64_t place = section.address + in.position();
      const std::int64_t distance = in.signed_number(table->distance_size);
      if (distance == 0) continue;
      // An entry can mark the end of a section.
      const std::uint64_t target = place + distance;
      if (file.program.section_at(target) == nullptr && file.program.section_at(target - 1) == nullptr) return false;
      visit(Fixup{.address = place, .size = table->distance_size, .type = table->type, .target = target});
    }
  }
  return true;
}

/// 0 unless the section is a sound table.
std::size_t count_distances(const Loaded& file, const LoadedSection& section) {
  std::size_t count = 0;
  return visit_distances(file, section, [&count](const Fixup&) { ++count; }) ? count : 0;
}

constexpr std::string_view handler_tables = ".gcc_except_table";

/// Actions are pairs: the number of a type, and the step back to another action or else 0. Nothing says how many there
/// are, and a compiler may keep types that no action names. So they end where the bytes stop being such pairs.
std::size_t end_of_actions(const Bytes& section, std::size_t start, std::size_t base, std::size_t pointer_size) {
  Reader in(section.slice(0, base));
  std::size_t end = in.seek(start).position();
  for (std::size_t types = 0; in.remaining() >= types * pointer_size + 2; end = in.position()) {
    try {
      types = std::max<std::int64_t>(static_cast<std::int64_t>(types), in.sleb128());
      const std::size_t link = in.position();
      const std::int64_t step = in.sleb128();
      if (step > 0 || step < -static_cast<std::int64_t>(link - start) || types > in.remaining() / pointer_size) break;
    } catch (const BadInput&) {
      break;
    }
  }
  return end;
}

/// The exception handlers of a function: a header, the call sites, the actions, and pointers to the types that are
/// caught, which count backwards from a base.
void add_caught_types(const Loaded& file, const LoadedSection& section, std::uint64_t address,
                      std::vector<Fixup>& out) {
  constexpr std::uint8_t omitted = 0xff;
  constexpr std::uint8_t relative_to_itself = 0x10;
  Reader in = file.image.reader(section.bytes);
  if (in.seek(address - section.address).u8() != omitted) return;
  const std::uint8_t encoding = in.u8();
  const unsigned width = encoding & 7U;
  if (width != 0 && width != 3 && width != 4) return;
  const auto size = static_cast<std::uint8_t>(width == 0 ? file.image.word_size() : width == 3 ? 4 : 8);
  const std::uint64_t distance = in.uleb128();
  const std::uint64_t base = in.position() + distance;
  file.allowance.spend(distance);
  const std::uint64_t sites_size = in.skip(1).uleb128();
  const std::size_t floor = end_of_actions(section.bytes, in.skip(sites_size).position(), base, size);
  for (std::uint64_t end = base; end >= floor + size; end -= size) {
    const std::uint64_t place = section.address + in.seek(end - size).position();
    const bool is_relative = (encoding & 0x70U) == relative_to_itself;
    const std::uint64_t value = is_relative ? in.signed_number(size) : in.number(size);
    // A null pointer catches everything.
    if (value == 0) continue;
    const std::uint64_t target = value + (is_relative ? place : 0);
    if (file.program.section_at(target) == nullptr) break;
    out.push_back({.address = place, .size = size, .type = implied, .target = target});
    file.allowance.spend(sizeof(Fixup));
  }
}

std::vector<Fixup> read_caught_types(const Loaded& file, const ProgramDetails& details) {
  std::vector<Fixup> fixups;
  const auto unwinding = std::ranges::find(details.tables, "unwind tables", &AddressTable::title);
  for (const AddressTable::Row& row : unwinding->rows) {
    const LoadedSection* section = row.addresses.empty() ? nullptr : file.program.section_at(row.addresses.back());
    if (section == nullptr || section->name != handler_tables) continue;
    try {
      add_caught_types(file, *section, row.addresses.back(), fixups);
    } catch (const BadInput&) {
      // Another language may have another layout. Its table is compared as bytes.
      continue;
    }
  }
  return fixups;
}

/// With -fpatchable-function-entry, no-ops can stand before a function. A pointer to those counts from the function.
void rebase_patch_sites(const Loaded& file, ProgramDetails& out) {
  constexpr std::uint64_t most_bytes = 256;
  const Section* sites = file.image.section_named("__patchable_function_entries");
  if (sites == nullptr || file.is_object()) return;
  std::map<std::uint64_t, std::uint64_t> functions;  // from start to end
  for (const Landmark& landmark : out.landmarks) {
    if (landmark.type == Landmark::Type::function && landmark.size != 0)
      functions.emplace(landmark.address, landmark.address + landmark.size);
  }
  for (Fixup& fixup : out.fixups) {
    if (fixup.address - sites->address >= sites->size || !fixup.target || fixup.addend != 0) continue;
    const auto next = functions.upper_bound(*fixup.target);
    const bool is_in_function = next != functions.begin() && *fixup.target < std::prev(next)->second;
    if (is_in_function || next == functions.end() || next->first - *fixup.target > most_bytes) continue;
    fixup.addend = static_cast<std::int64_t>(*fixup.target - next->first);
    fixup.target = next->first;
  }
}

}  // namespace

bool has_known_layout(const Loaded& file, const LoadedSection& section) {
  return section.name == handler_tables || count_distances(file, section) != 0;
}

void add_table_pointers(const Loaded& file, ProgramDetails& out) {
  rebase_patch_sites(file, out);
  if (file.is_object()) return;
  std::vector<Fixup> caught = read_caught_types(file, out);
  // Functions can share a table.
  std::ranges::sort(caught, {}, &Fixup::address);
  caught.erase(std::ranges::unique(caught, {}, &Fixup::address).begin(), caught.end());

  // A kernel has a million of these, so room is made for them once.
  std::vector<Fixup>& fixups = out.fixups;
  const std::ptrdiff_t known = std::ssize(fixups);
  std::size_t total = fixups.size() + caught.size();
  std::vector<const LoadedSection*> tables;
  for (const LoadedSection& section : file.program.sections) {
    const std::size_t count = count_distances(file, section);
    if (count != 0) tables.push_back(&section);
    total += count;
  }
  fixups.reserve(total);
  // A relocation has the last word.
  const auto add = [&](Fixup fixup) {
    if (!std::ranges::binary_search(std::span(fixups).first(known), fixup.address, {}, &Fixup::address))
      fixups.push_back(std::move(fixup));
  };
  for (const LoadedSection* table : tables) visit_distances(file, *table, add);
  const std::ptrdiff_t with_distances = std::ssize(fixups);
  for (Fixup& fixup : caught) add(std::move(fixup));
  std::ranges::inplace_merge(fixups.begin() + known, fixups.begin() + with_distances, fixups.end(), {},
                             &Fixup::address);
  std::ranges::inplace_merge(fixups, fixups.begin() + known, {}, &Fixup::address);
}

}  // namespace diffcause::elf
