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

/// The distances of a table; none unless it is one, and each of them leads into the program.
std::vector<Fixup> read_distances(const Loaded& file, const LoadedSection& section) {
  const auto* table = std::ranges::find(distance_tables, section.name, &DistanceTable::section);
  if (table == distance_tables.end() || file.is_object() || section.role != LoadedSection::Role::data) return {};
  std::vector<Fixup> fixups;
  fixups.reserve(section.bytes.size() / table->entry_size * table->distances);
  Reader in = file.image.reader(section.bytes);
  for (std::size_t entry = 0; entry + table->entry_size <= section.bytes.size(); entry += table->entry_size) {
    in.seek(entry);
    for (std::size_t i = 0; i < table->distances; ++i) {
      const std::uint64_t place = section.address + in.position();
      const std::int64_t distance = in.signed_number(table->distance_size);
      if (distance == 0) continue;
      // An entry can mark the end of a section.
      const std::uint64_t target = place + distance;
      if (file.program.section_at(target) == nullptr && file.program.section_at(target - 1) == nullptr) return {};
      fixups.push_back({.address = place, .size = table->distance_size, .type = table->type, .target = target});
    }
  }
  return fixups;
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

/// Both lists are by address. A relocation has the last word.
void add_where_free(std::vector<Fixup> found, std::vector<Fixup>& fixups) {
  if (found.empty()) return;
  const auto first = std::ranges::lower_bound(fixups, found.front().address, {}, &Fixup::address);
  const std::ranges::subrange among(first, std::ranges::upper_bound(fixups, found.back().address, {}, &Fixup::address));
  std::erase_if(found, [&among](const Fixup& fixup) {
    return std::ranges::binary_search(among, fixup.address, {}, &Fixup::address);
  });
  const auto start = fixups.insert(first, std::move_iterator(found.begin()), std::move_iterator(found.end()));
  const auto middle = start + std::ssize(found);
  std::ranges::inplace_merge(start, middle, middle + std::ssize(among), {}, &Fixup::address);
}

}  // namespace

bool has_known_layout(const Loaded& file, const LoadedSection& section) {
  return section.name == handler_tables || !read_distances(file, section).empty();
}

void add_table_pointers(const Loaded& file, ProgramDetails& out) {
  rebase_patch_sites(file, out);
  if (file.is_object()) return;
  std::vector<Fixup> found = read_caught_types(file, out);
  // Functions can share a table.
  std::ranges::sort(found, {}, &Fixup::address);
  found.erase(std::ranges::unique(found, {}, &Fixup::address).begin(), found.end());
  add_where_free(std::move(found), out.fixups);
  for (const LoadedSection& section : file.program.sections) add_where_free(read_distances(file, section), out.fixups);
}

}  // namespace diffcause::elf
