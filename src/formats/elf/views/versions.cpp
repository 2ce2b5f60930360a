// The three sections of symbol versioning.

#include "formats/elf/versions.h"

#include <array>

#include "formats/elf/views/table.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

bool has_records(const Section& section) { return section.type == SHT_GNU_verdef || section.type == SHT_GNU_verneed; }

std::string version_flags(std::uint16_t flags) {
  constexpr auto names = std::to_array<std::string_view>({"BASE", "WEAK", "INFO"});
  return flags == 0 ? "none" : bit_names(flags, names, " | ");
}

std::string position(std::uint64_t value) { return value == 0 ? "000000" : fmt::format("{:#06x}", value); }

void print_heading(const Image& image, const Section& section, std::string_view what, std::size_t count, Printer& out) {
  const Section* link = image.section_at(section.link);
  out("\nVersion {} section '{}' contains {}:\n", what, printable(section.name), entries(count));
  out(" Addr: 0x{:016x}  Offset: 0x{:08x}  Link: {} ({})\n", section.address, section.offset, section.link,
      link != nullptr ? printable(link->name) : "<corrupt>");
}

void print_definitions(const Image& image, const Section& section, Printer& out) {
  print_heading(image, section, "definition", section.info, out);
  const StringTable strings = image.linked_strings(section);
  for (const VersionRecord& record : read_version_records(image, section)) {
    out("  {}: Rev: {}  Flags: {}  Index: {}  Cnt: {}  Name: {}\n", position(record.position), record.revision,
        version_flags(record.flags), record.index, record.count,
        record.names.empty() ? "<corrupt>" : strings.at(record.names[0].name_offset));
    for (std::size_t i = 1; i < record.names.size(); ++i) {
      out("  {}: Parent {}: {}\n", position(record.names[i].position), i, strings.at(record.names[i].name_offset));
    }
  }
}

void print_needs(const Image& image, const Section& section, Printer& out) {
  print_heading(image, section, "needs", section.info, out);
  const StringTable strings = image.linked_strings(section);
  for (const VersionRecord& record : read_version_records(image, section)) {
    out("  {}: Version: {}  File: {}  Cnt: {}\n", position(record.position), record.revision,
        strings.at(record.file_offset), record.count);
    for (const VersionName& name : record.names) {
      out("  {}:   Name: {}  Flags: {}  Version: {}\n", position(name.position), strings.at(name.name_offset),
          version_flags(name.flags), name.index);
    }
  }
}

std::string symbol_cell(const SymbolVersions& versions, std::uint16_t entry) {
  if (entry == VER_NDX_LOCAL) return "   0 (*local*)";
  if (entry == VER_NDX_GLOBAL) return "   1 (*global*)";
  std::string cell =
      fmt::format("{:4x}{}", entry % SymbolVersions::hidden_bit, entry >= SymbolVersions::hidden_bit ? 'h' : ' ');
  if (const SymbolVersions::Version* version = versions.find(entry)) {
    // readelf pads a name that is too long by as much as it is too long.
    const std::string_view name = version->name();
    cell += fmt::format("({}{:<{}}", name, ")", name.size() > 12 ? name.size() - 12 : 12 - name.size());
  }
  return cell;
}

void print_symbol_versions(const Image& image, const Section& section, const SymbolVersions& versions, Printer& out) {
  constexpr std::size_t columns = 4;
  const std::size_t count = section.bytes.size() / sizeof(Elf64_Versym);
  print_heading(image, section, "symbols", count, out);
  Reader in = image.reader(section.bytes);
  for (std::size_t i = 0; i < count; ++i) {
    if (i % columns == 0) out("  {:03x}:", i);
    out("{:<18}", symbol_cell(versions, in.u16()));
    if (i % columns == columns - 1 || i == count - 1) out("\n");
  }
}

void print_versions(const Image& image, Printer& out) {
  const SymbolVersions versions(image);
  bool any = false;
  for (const Section& section : image.sections()) {
    if (section.type == SHT_GNU_verdef) print_definitions(image, section, out);
    if (section.type == SHT_GNU_verneed) print_needs(image, section, out);
    if (section.type == SHT_GNU_versym) print_symbol_versions(image, section, versions, out);
    any = any || has_records(section) || section.type == SHT_GNU_versym;
  }
  if (!any) out("\nNo version information found in this file.\n");
}

void find_record_omissions(const VersionRecord& record, bool defines, const StringTable& strings, Omissions& out) {
  const auto expect = [&](std::string_view what, std::uint64_t value, std::uint64_t usual) {
    if (value == usual) return;
    out.add(Kind::content, fmt::format("{} in the record at {:#x}", what, record.position), c_hex(value));
  };
  out.add_name(strings, record.file_offset);
  for (const VersionName& name : record.names) {
    out.add_name(strings, name.name_offset);
    if (!defines) expect("wrong hash", name.hash, version_hash(strings.at(name.name_offset)));
  }
  if (record.names.empty()) {
    expect("hash of no name", record.hash, 0);
    expect("link to no name", record.first_name, 0);
    return;
  }
  expect("link after the last name", record.names.back().next, 0);
  if (!defines) return;
  expect("wrong hash", record.hash, version_hash(strings.at(record.names[0].name_offset)));
  expect("link to the name", record.first_name, sizeof(Elf64_Verdef));
}

void find_version_omissions(const Image& image, Omissions& omissions) {
  for (const Section& section : image.sections()) {
    if (!has_records(section)) continue;
    const std::vector<VersionRecord> records = read_version_records(image, section);
    for (const VersionRecord& record : records) {
      find_record_omissions(record, section.type == SHT_GNU_verdef, image.linked_strings(section), omissions);
    }
    if (!records.empty() && records.back().next != 0) {
      omissions.add(Kind::content, "link after the last record of " + escape_bytes(section.name),
                    c_hex(records.back().next));
    }
  }
}

}  // namespace

void add_versions(const SharedImage& image, Views& views) {
  Table table{.option = "version-info",
              .depends_on = linked_bytes(*image, {SHT_GNU_verdef, SHT_GNU_verneed}),
              .print = print_versions,
              .omissions_title = "symbol version details",
              .find_omissions = find_version_omissions};
  for (const Section& section : image->sections()) {
    if (section.type == SHT_GNU_versym) table.covers.push_back(whole_entries(section.bytes, sizeof(Elf64_Versym)));
    if (!has_records(section)) continue;
    for (const VersionRecord& record : read_version_records(*image, section)) {
      table.covers.push_back(record.bytes);
      for (const VersionName& name : record.names) table.covers.push_back(name.bytes);
    }
  }
  add_table(image, std::move(table), views);
}

}  // namespace diffcause::elf
