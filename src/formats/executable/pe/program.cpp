#include "formats/executable/pe/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "formats/executable/pe/headers.h"
#include "formats/executable/pe/tables.h"
#include "io/text.h"

namespace diffcause::executable::pe {
namespace {

using Role = LoadedSection::Role;

constexpr std::size_t usual_alignment = 32;
constexpr std::size_t table_alignment = 4;
constexpr std::ptrdiff_t most_manifests = 16;
constexpr std::size_t most_zero_fill = 64 * mebibyte;

/// A part of a section that is not the program's own data.
struct Cutout {
  std::string name;
  std::uint64_t size = 0;
  Role role = Role::table;
};

using Cutouts = std::map<std::uint64_t, Cutout>;

/// The size of a table that holds these base relocations and nothing else. Go's linker aligns no block.
std::uint64_t size_of(const std::vector<BaseRelocation>& relocations, std::uint64_t alignment) {
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < relocations.size(); ++i) {
    if (i == 0 || relocations[i].address >> 12U != relocations[i - 1].address >> 12U)
      size = align_up(size, alignment) + 8;
    size += 2;
  }
  return align_up(size, alignment);
}

/// The unwind codes are cut out if they stand together, without the data of any handler between them.
void cut_unwinding(const Image& image, Cutouts& cutouts) {
  const std::vector<Unwinding> entries = read_unwinding(image);
  const Directory table = image.directory(Table::exceptions);
  cutouts[table.address] = {"exception table", entries.size() * (image.machine == cpu::x86_64 ? 12 : 8)};
  std::map<std::uint64_t, std::uint64_t> sizes;
  for (const Unwinding& entry : entries) {
    if (entry.continues) return;
    if (entry.address != 0) sizes[entry.address] = entry.codes.size();
  }
  if (sizes.empty()) return;
  const std::uint64_t start = sizes.begin()->first;
  std::uint64_t end = start;
  for (const auto& [address, size] : sizes) {
    if (address != end && (address != end + table_alignment || !image.from(end).clamp(0, table_alignment).all_zero()))
      return;
    end = address + size;
  }
  cutouts[start] = {"unwind codes", end - start};
}

Cutouts find_cutouts(const Image& image, const Stamps& stamps) {
  Cutouts cutouts;
  cut_unwinding(image, cutouts);
  const Directory slots = image.directory(Table::import_slots);
  cutouts[slots.address] = {"import slots", slots.size, Role::slots};
  const std::vector<BaseRelocation> relocations = read_base_relocations(image);
  if (const Directory table = image.directory(Table::base_relocations);
      table.size == size_of(relocations, table_alignment) || table.size == size_of(relocations, 1))
    cutouts[table.address] = {"base relocations", table.size};
  // Go's linker puts the symbols and their names into a section.
  if (const auto address = image.string_table.empty() ? std::nullopt : image.address_of(image.symbol_table))
    cutouts[*address] = {"symbols", image.symbol_table.size() + image.string_table.size()};
  for (const Bytes& path : stamps.paths) {
    if (const auto address = image.address_of(path)) cutouts[*address] = {"PDB path", path.size()};
  }
  return cutouts;
}

void add_data(const LoadedSection& whole, const Cutouts& cutouts, std::uint64_t base, Program& program) {
  std::uint64_t reached = 0;
  std::string name = whole.name;
  const auto add_until = [&](std::uint64_t end) {
    Bytes bytes = whole.bytes.slice(reached, end - reached);
    const std::size_t used = trim_end(bytes.view(), {"\0", 1}).size();
    if (used == 0 && bytes.size() < usual_alignment && bytes.size() < whole.size) return;
    // The padding between a string and a table depends on where the string ends.
    const bool ends_with_text = used >= 4 && std::ranges::all_of(bytes.view().substr(used - 4, 4), is_printable_ascii);
    if (end < whole.size && ends_with_text && bytes.size() - used <= table_alignment) bytes = bytes.clamp(0, used + 1);
    program.sections.push_back(
        {name, Role::data, whole.address + reached, bytes.size(), whole.alignment, whole.writable, bytes});
  };
  for (const auto& [address, cutout] : cutouts) {
    const std::uint64_t start = base + address - whole.address;
    if (cutout.size == 0 || start < reached || start >= whole.size || cutout.size > whole.size - start) continue;
    add_until(start);
    program.sections.push_back({cutout.name, cutout.role, base + address, cutout.size, 1, whole.writable,
                                whole.bytes.slice(start, cutout.size)});
    reached = start + cutout.size;
    if (start != 0) name = fmt::format("{}, after the {}", whole.name, cutout.name);
  }
  add_until(whole.size);
}

void add_sections(const Image& image, const Stamps& stamps, Program& program) {
  const Cutouts cutouts = find_cutouts(image, stamps);
  std::uint64_t zero_fill = 0;
  for (const Section& section : image.sections) {
    if (holds_file(section)) continue;
    const std::uint64_t size = section.has_plain_padding() ? section.memory_size : section.bytes.size();
    LoadedSection whole{section.name,
                        section.is_code()    ? Role::code
                        : section.is_dwarf() ? Role::table
                                             : Role::data,
                        image.base + section.address,
                        size,
                        usual_alignment,
                        section.is_writable(),
                        without(section.bytes, stamps).clamp(0, size)};
    if (size == 0) continue;
    if (whole.bytes.size() < size && (!whole.bytes.empty() || section.is_code())) {
      zero_fill += size - whole.bytes.size();
      if (zero_fill > most_zero_fill) throw BadInput("its sections are mostly zeros");
      whole.bytes = Bytes(std::string(whole.bytes.view()).append(size - whole.bytes.size(), '\0'));
    }
    if (whole.role == Role::data && !whole.bytes.empty()) {
      add_data(whole, cutouts, image.base, program);
    } else {
      program.sections.push_back(std::move(whole));
    }
  }
}

void add_symbols(const Image& image, ProgramDetails& out) {
  constexpr std::uint8_t external = 2;
  constexpr std::uint16_t function_type = 0x20;
  StringTable names(image.string_table);
  AddressTable table{"symbols"};
  AddressTable debug{"symbols of debug information", Kind::debug_info};
  for (const Symbol& symbol : read_symbols(image, names)) {
    const std::string text =
        fmt::format("{}, type {:#x}, class {}", escape_bytes(symbol.name), symbol.type, symbol.storage_class);
    const auto index = static_cast<std::size_t>(symbol.section - 1);
    const Section* section = index < image.sections.size() ? &image.sections[index] : nullptr;
    if (section == nullptr || section->is_dwarf()) {
      (section == nullptr ? table : debug)
          .rows.push_back(
              {fmt::format("{}, {:#x} in section {} {}", text, symbol.value, symbol.section, auxiliary_text(symbol))});
      continue;
    }
    const std::uint64_t address = image.base + section->address + symbol.value;
    // The name of a string literal spells out its text.
    const bool is_literal = symbol.name.starts_with("??_C@");
    // A symbol that is named after a section gives the size of one object's share in it, which is compared itself.
    const std::string details = symbol.name.starts_with(section->name) ? "" : auxiliary_text(symbol);
    table.rows.push_back({is_literal ? "string" : text, {address}, (is_literal ? text : "") + details});
    if (!is_literal && (symbol.type == function_type || symbol.storage_class == external))
      out.landmarks.push_back(
          {std::string(symbol.name), section->is_code() ? Landmark::Type::function : Landmark::Type::data, address});
  }
  table.rows.push_back({"other strings: " + names.unused(4)});
  // The loader never reads this table.
  for (AddressTable::Row& row : table.rows) row.use = Use::debug;
  out.tables.insert(out.tables.end(), {std::move(table), std::move(debug)});
}

void add_base_relocations(const Image& image, const Program& program, ProgramDetails& out) {
  constexpr unsigned whole_32_bits = 3;
  constexpr unsigned whole_64_bits = 10;
  for (const auto [address, type] : read_base_relocations(image)) {
    Fixup& fixup = out.fixups.emplace_back(Fixup{.address = image.base + address, .type = type});
    if (type != (image.is_64_bit ? whole_64_bits : whole_32_bits)) continue;
    fixup.target = program.number_at(fixup.address, program.word_size);
    if (fixup.target) fixup.size = program.word_size;
  }
}

/// Without base relocations, any word in data that lies inside the program may be a pointer.
void add_bare_addresses(const Program& program, ProgramDetails& out) {
  std::set<std::uint64_t> taken;
  for (const Fixup& fixup : out.fixups) taken.insert(fixup.address / program.word_size);
  const auto is_inside = [&program](std::uint64_t value) { return program.section_at(value) != nullptr; };
  for (const LoadedSection& section : program.sections) {
    if (section.role != Role::data) continue;
    for (Fixup& word : program.bare_addresses(section, guessed_pointer, is_inside)) {
      if (!taken.contains(word.address / program.word_size)) out.fixups.push_back(std::move(word));
    }
  }
}

}  // namespace

std::shared_ptr<const Program> make_program(const std::shared_ptr<const Image>& image, const Stamps& stamps) {
  const bool is_known =
      image->is_64_bit ? image->machine == cpu::x86_64 || image->machine == cpu::arm64 : image->machine == cpu::x86;
  if (!is_known || image->directory(Table::clr).size != 0) return nullptr;
  auto program =
      std::make_shared<Program>(Program{.machine = image->machine == cpu::arm64 ? Machine::arm64 : Machine::x86,
                                        .word_size = image->pointer_size(),
                                        .is_fixed = image->directory(Table::base_relocations).size == 0,
                                        .is_for_windows = true});
  try {
    add_sections(*image, stamps, *program);
    for (const Bytes& entry : stamps.manifest_entries | std::views::take(most_manifests)) {
      Reader reader(entry);
      program->known_uses.push_back(
          {image->base + reader.u32(), reader.u32(), Use::loaded, "Windows loads the program as its manifest says"});
    }
  } catch (const BadInput&) {
    return nullptr;
  }
  if (!arrange_sections(*program)) return nullptr;
  for (const LoadedSection& section : program->sections)
    program->placement.insert(program->placement.end(), {section.address, section.size});
  program->details = [image, stamps, &self = *program](Extent) {
    ProgramDetails details;
    add_symbols(*image, details);
    add_directories(*image, stamps, self, details);
    add_base_relocations(*image, self, details);
    if (self.is_fixed) add_bare_addresses(self, details);
    return details;
  };
  return program;
}

}  // namespace diffcause::executable::pe
