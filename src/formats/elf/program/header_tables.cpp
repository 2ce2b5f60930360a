// The file header, the segments, the sections and the dynamic section, with each offset and size put as what it
// follows from. One that does not follow is given as a number.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "formats/elf/dynamic.h"
#include "formats/elf/program/program.h"
#include "formats/elf/relocations.h"
#include "formats/elf/versions.h"
#include "formats/elf/views/names.h"
#include "io/errors.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

using Row = AddressTable::Row;

constexpr std::uint64_t page_size = 0x1000;

/// The tags of Android's packed relocations. The next tag after each gives the size.
constexpr std::uint64_t android_rel_tag = 0x6000000f;
constexpr std::uint64_t android_rela_tag = 0x60000011;
constexpr std::uint64_t android_relr_tag = 0x6fffe000;

std::string_view section_name(const Image& image, std::uint64_t index) {
  const Section* section = image.section_at(index);
  return section != nullptr ? section->name : "no section";
}

AddressTable file_header(const Image& image) {
  const Header& header = image.header();
  AddressTable table{.title = "file header", .ordered = true};
  table.rows.push_back({"identification " + to_hex(header.bytes.view().substr(0, EI_NIDENT))});
  table.rows.push_back({fmt::format("type {}, machine {}, version {}, flags {:#x}", header.type, header.machine,
                                    header.version, header.flags)});
  table.rows.push_back(
      {fmt::format("entry sizes {}, {}, {}; segments at {}; names in {}", header.size, header.segment_entry_size,
                   header.section_entry_size, header.segments_offset, section_name(image, header.names_index))});
  table.rows.push_back({"entry point", {header.entry}});
  return table;
}

Row segment_row(const Loaded& file, const Segment& segment) {
  const Image& image = file.image;
  std::string text = fmt::format("{} with flags {:#x}, aligned to {:#x}", segment_type(image, segment.type),
                                 segment.flags, segment.alignment);
  if (segment.physical_address != segment.address)
    text += fmt::format(", physically at {:#x}", segment.physical_address);
  const std::uint64_t end = segment.address + segment.memory_size;
  std::uint64_t first = end;
  std::uint64_t memory_end = segment.address;
  std::uint64_t file_end = segment.address;
  text += ":";
  for (const Section& section : image.sections()) {
    const bool counts = is_loaded(section) || (section.has(SHF_TLS) && segment.type == PT_TLS);
    if (!counts || section.address < segment.address || section.address + section.size > end) continue;
    const bool in_file = section.type != SHT_NOBITS;
    text.append(" ").append(file.counted(section.name));
    if (in_file && section.offset - segment.offset != section.address - segment.address)
      text += fmt::format(" (but from {:#x})", segment.offset);
    first = std::min(first, section.address);
    memory_end = std::max(memory_end, section.address + section.size);
    if (in_file) file_end = std::max(file_end, section.address + section.size);
  }
  if (first == end) {
    const auto is_all_of_it = [&segment](const Section& section) {
      return !is_loaded(section) && section.size != 0 && section.offset == segment.offset &&
             section.size == segment.file_size;
    };
    if (const auto only = std::ranges::find_if(image.sections(), is_all_of_it); only != image.sections().end())
      return {fmt::format("{} {}, address {:#x}, {:#x} in memory", text, file.counted(only->name), segment.address,
                          segment.memory_size)};
    const bool is_table = segment.type == PT_PHDR && segment.file_size == image.segment_table().size() &&
                          segment.memory_size == segment.file_size;
    return {text + fmt::format(" offset {:#x}, address {:#x}", segment.offset, segment.address) +
            (is_table ? "" : fmt::format(", sizes {:#x} and {:#x}", segment.file_size, segment.memory_size))};
  }
  const auto excess = [](std::uint64_t stop, std::uint64_t needed) {
    return stop == needed                        ? "0"
           : stop == align_up(needed, page_size) ? "the rest of the page"
                                                 : fmt::format("{}", static_cast<std::int64_t>(stop - needed));
  };
  return {text + fmt::format("; before them {}, after them {} in the file and {} in memory",
                             segment.offset == 0 ? "the headers" : std::to_string(first - segment.address),
                             excess(segment.address + segment.file_size, file_end), excess(end, memory_end))};
}

/// What sh_info says, which depends on the type.
std::string section_info(const Loaded& file, const Section& section) {
  const Image& image = file.image;
  if (holds_relocations(section)) return std::string(section_name(image, section.info));
  if (const auto table = file.symbol_tables.find(section.index); table != file.symbol_tables.end()) {
    std::size_t locals = 0;
    while (locals < table->second.size() && table->second.at(locals).binding == STB_LOCAL) ++locals;
    if (locals == section.info) return "the number of local symbols";
  }
  if (section.type == SHT_GNU_verdef || section.type == SHT_GNU_verneed) {
    if (read_version_records(image, section).size() == section.info) return "the number of records";
  }
  if (const auto table = file.symbol_tables.find(section.link);
      section.type == SHT_GROUP && table != file.symbol_tables.end()) {
    Reader members = image.reader(section.bytes);
    std::string text = fmt::format("{}, flags {}:", table->second.name(table->second.at(section.info)), members.u32());
    while (!members.at_end()) text.append(" ").append(file.counted(section_name(image, members.u32())));
    return text;
  }
  return std::to_string(section.info);
}

Row section_row(const Loaded& file, const Section& section) {
  std::string text = fmt::format("{}: {} with flags {:#x}, entries of {}, link {}, info {}", section.name,
                                 section_type(file.image, section.type), section.flags, section.entry_size,
                                 section_name(file.image, section.link), section_info(file, section));
  // Once a section has an address that suits it, its alignment only tells what the strictest of its contents was.
  const bool is_placed = !file.is_object() && is_loaded(section) && std::popcount(section.alignment) <= 1 &&
                         align_up(section.address, section.alignment) == section.address;
  if (!is_placed) text += fmt::format(", aligned to {}", section.alignment);
  // The size of any other is that of contents that are compared.
  if (!is_loaded(section) && section.bytes.empty()) text += fmt::format(", size {}", section.size);
  if (section.address != 0 && (file.is_object() || !section.has(SHF_ALLOC)))
    text += fmt::format(", address {:#x}", section.address);
  return {file.counted(std::move(text))};
}

/// Whether `entry` is the size of the table that another entry points to, or a count of what is in it.
bool follows_from_table(const Loaded& file, const Dynamic& dynamic, const DynamicEntry& entry) {
  const auto table = [&](std::uint64_t tag) -> const Section* {
    const auto found = std::ranges::find_if(
        file.image.sections(), [&](const Section& s) { return is_loaded(s) && s.address == dynamic.value_of(tag); });
    return found != file.image.sections().end() ? &*found : nullptr;
  };
  const auto is_size_of = [&](std::uint64_t tag) { return table(tag) != nullptr && table(tag)->size == entry.value; };
  const auto counts_records_of = [&](std::uint64_t tag) {
    return table(tag) != nullptr && table(tag)->info == entry.value;
  };
  const auto counts_leading_relatives_of = [&](std::uint64_t tag) {
    if (table(tag) == nullptr || !lists_relocations(*table(tag))) return false;
    const std::vector<Relocation> all = read_relocations(file.image, *table(tag));
    const auto other =
        std::ranges::find_if(all, [&all](const Relocation& r) { return r.symbol != 0 || r.type != all.front().type; });
    return static_cast<std::uint64_t>(other - all.begin()) == entry.value;
  };
  switch (entry.tag) {
    case DT_PLTRELSZ: return is_size_of(DT_JMPREL);
    case DT_RELASZ: return is_size_of(DT_RELA);
    case DT_RELSZ: return is_size_of(DT_REL);
    case DT_RELRSZ: return is_size_of(DT_RELR);
    case android_rel_tag + 1:
    case android_rela_tag + 1:
    case android_relr_tag + 1: return is_size_of(entry.tag - 1);
    case DT_STRSZ: return is_size_of(DT_STRTAB);
    case DT_INIT_ARRAYSZ: return is_size_of(DT_INIT_ARRAY);
    case DT_FINI_ARRAYSZ: return is_size_of(DT_FINI_ARRAY);
    case DT_VERDEFNUM: return counts_records_of(DT_VERDEF);
    case DT_VERNEEDNUM: return counts_records_of(DT_VERNEED);
    case DT_RELACOUNT: return counts_leading_relatives_of(DT_RELA) || counts_leading_relatives_of(android_rela_tag);
    case DT_RELCOUNT: return counts_leading_relatives_of(DT_REL) || counts_leading_relatives_of(android_rel_tag);
    default: return false;
  }
}

AddressTable dynamic_section(const Loaded& file) {
  const Dynamic dynamic = read_dynamic(file.image);
  AddressTable table{.title = "dynamic section", .ordered = true};
  for (const DynamicEntry& entry : dynamic.entries) {
    const std::string name = fmt::format("({})", tag_name(file.image, entry.tag));
    const std::string value = file.counted(entry_value(file.image, dynamic, entry));
    if (follows_from_table(file, dynamic, entry)) {
      table.rows.push_back({name});
    } else if (holds_string(file.image, entry.tag) && entry.value < dynamic.strings.bytes.size()) {
      table.rows.push_back({.text = std::string(dynamic.strings.at(entry.value)),
                            .use = Use::loaded,
                            .name = tag_name(file.image, entry.tag)});
    } else if (value.starts_with("0x") && file.program.section_at(entry.value) != nullptr) {
      table.rows.push_back({name, {entry.value}});
    } else {
      table.rows.push_back({fmt::format("{} {}", name, value)});
    }
  }
  return table;
}

}  // namespace

void add_header_tables(const Loaded& file, ProgramDetails& out) {
  const Image& image = file.image;
  constexpr std::size_t most_checks = 10'000'000;
  if ((image.segments().size() + read_dynamic(image).entries.size()) * image.sections().size() > most_checks)
    throw BadInput("it has too many segments and sections");
  AddressTable segments{.title = "segments", .ordered = true};
  for (const Segment& segment : image.segments()) segments.rows.push_back(segment_row(file, segment));
  // The sections of an object file stand in the order of its functions.
  AddressTable sections{.title = "sections", .ordered = !file.is_object()};
  for (const Section& section : image.sections()) sections.rows.push_back(section_row(file, section));
  out.tables.insert(out.tables.end(),
                    {file_header(image), std::move(segments), std::move(sections), dynamic_section(file)});
}

}  // namespace diffcause::elf
