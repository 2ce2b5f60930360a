#include "formats/executable/pe/headers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/executable/records.h"
#include "io/text.h"

namespace diffcause::executable::pe {
namespace {

constexpr std::size_t file_alignment_offset = 36;
constexpr std::size_t stored_size_offset = 16;
constexpr std::size_t checksum_offset = 64;

/// Microsoft's linker counts the objects from each tool in a table between `DanS` and `Rich`, masked with a key.
Bytes find_rich_header(const Bytes& stub) {
  constexpr std::uint32_t opening = 0x536e6144;
  const std::size_t end = stub.view().rfind("Rich");
  if (end == std::string_view::npos || end + 8 > stub.size()) return {};
  Reader reader(stub);
  const std::uint32_t key = reader.seek(end + 4).u32();
  for (std::size_t size = 16; size <= end; size += 8) {
    if ((reader.seek(end - size).u32() ^ key) != opening) continue;
    const bool is_padded = reader.u32() == key && reader.u32() == key && reader.u32() == key;
    return is_padded ? stub.slice(end - size, size + 8) : Bytes();
  }
  return {};
}

Fields rich_fields(const Bytes& header) {
  Reader reader(header);
  const std::uint32_t key = reader.seek(header.size() - 4).u32();
  Fields fields{{Kind::toolchain, "key", hex_number(key)}};
  for (reader.seek(16); reader.remaining() > 8;) {
    const std::uint32_t tool = reader.u32() ^ key;
    fields.push_back({Kind::toolchain, fmt::format("tool {}", tool >> 16U),
                      fmt::format("build {}, {} objects", tool & 0xffffU, reader.u32() ^ key)});
  }
  return fields;
}

void describe_dos_program(const Image& image, Description& out) {
  const Bytes before_header = image.file.slice(0, *image.file.offset_of(image.coff_header));
  Bytes stub = before_header.clamp(dos_header_size, before_header.size());
  out.views.push_back(dump_view("DOS header", Kind::content, image.file.slice(0, dos_header_size - 4)));
  out.claimed.push_back(image.file.slice(0, dos_header_size));
  if (const Bytes rich = find_rich_header(stub); !rich.empty()) {
    out.views.push_back({.title = "Rich header", .covers = {rich}, .fields = [rich] { return rich_fields(rich); }});
    stub = stub.slice(0, *stub.offset_of(rich));
  }
  out.views.push_back(dump_view("DOS stub", Kind::content, stub, dos_header_size));
}

/// The sum of all 16-bit words but its own, with carries added back in, plus the size of the file.
std::uint32_t checksum_of(const Image& image) {
  const std::size_t own = *image.file.offset_of(image.optional_header) + checksum_offset;
  const std::string_view bytes = image.file.view();
  const auto share = [bytes](std::size_t i) {
    return std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (i % 2 * 8);
  };
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) sum += share(i);
  for (std::size_t i = own; i < own + 4; ++i) sum -= share(i);
  while (sum > 0xffff) sum = (sum & 0xffffU) + (sum >> 16U);
  return static_cast<std::uint32_t>(sum + bytes.size());
}

/// An address in a form that does not change when its section moves.
std::string place(const Image& image, std::uint64_t address) {
  const Section* section = image.section_at(address);
  if (section == nullptr) return hex_number(address);
  const auto same_name = std::ranges::count(image.sections, section->name, &Section::name);
  return same_name > 1 ? hex_number(address) : fmt::format("{}+{:#x}", section->name, address - section->address);
}

std::uint64_t end_of(const Image& image, const Section& section) {
  return align_up(std::uint64_t{section.address} + section.memory_size, image.section_alignment);
}

/// Whether the file holds what the header says, which is no more than the content and its padding.
bool has_plain_stored_size(const Image& image, const Section& section) {
  const std::uint32_t file_alignment = Reader(image.optional_header).seek(file_alignment_offset).u32();
  const std::uint32_t stated = Reader(section.header).seek(stored_size_offset).u32();
  return stated == section.bytes.size() && stated <= align_up(section.memory_size, file_alignment);
}

/// The signature is left to the headers, as it is not loaded.
View directories_view(const Image& image, Kind kind) {
  Fields fields;
  std::vector<Bytes> covers;
  for (std::size_t i = 0; i < image.directories.size(); ++i) {
    if (static_cast<Table>(i) == Table::certificates) continue;
    const auto [address, size] = image.directories[i];
    const Section* home = image.section_at(address);
    const bool overruns = home != nullptr && std::uint64_t{address} + size > home->end();
    fields.push_back({address != 0 && !overruns ? kind : Kind::content, directory_name(i),
                      fmt::format("{} bytes at {}", size, place(image, address))});
    covers.push_back(image.optional_header.slice((image.is_64_bit ? 112 : 96) + 8 * i, 8));
  }
  View view = address_view("places of tables", std::move(fields), std::move(covers));
  view.raw_kind = Kind::offset;
  return view;
}

Fields header_fields(const Image& image, Kind time_kind, Kind entry_kind) {
  Fields fields{{Kind::offset, "offset of the header", hex_number(*image.file.offset_of(image.coff_header))}};
  Reader coff(image.coff_header);
  read_slots(coff.skip(4),
             {{"machine", 2},
              {"number of sections", 2, Kind::size},
              {"time stamp", 4, time_kind},
              {"offset of the symbols", 4, Kind::offset},
              {"number of symbols", 4, Kind::size},
              {"size of the optional header", 2},
              {"characteristics", 2}},
             fields);

  Reader reader(image.optional_header);
  const std::size_t pointer = image.pointer_size();
  read_slots(reader,
             {{"magic", 2},
              {"major linker version", 1, Kind::toolchain},
              {"minor linker version", 1, Kind::toolchain},
              {"size of code", 4, Kind::size},
              {"size of initialized data", 4, Kind::size},
              {"size of uninitialized data", 4, Kind::size}},
             fields);
  fields.push_back({entry_kind, "entry point", place(image, reader.u32())});
  read_slots(reader,
             {{"base of code", 4, Kind::offset},
              {"base of data", 8 - pointer, Kind::offset},
              {"image base", pointer},
              {"section alignment"},
              {"file alignment"},
              {"major system version", 2},
              {"minor system version", 2},
              {"major image version", 2},
              {"minor image version", 2},
              {"major subsystem version", 2},
              {"minor subsystem version", 2},
              {"Win32 version"}},
             fields);
  const std::uint32_t size = reader.u32();
  const bool size_follows = !image.sections.empty() && size == end_of(image, image.sections.back());
  fields.push_back({size_follows ? Kind::size : Kind::content, "size of the image", hex_number(size)});
  read_slots(reader, {{"size of the headers"}}, fields);
  // Zero says that the linker computed none.
  const std::uint32_t checksum = reader.u32();
  const bool is_right = checksum == 0 || checksum == checksum_of(image);
  fields.push_back(
      {is_right ? Kind::checksum : Kind::content, "checksum", hex_number(checksum) + (is_right ? "" : " (wrong)")});
  constexpr unsigned driver = 1;
  if (Reader(reader).u16() == driver)
    fields.push_back({.name = "has a checksum",
                      .value = checksum != 0 ? "yes" : "no",
                      .objection = certain("Windows refuses a driver without one")});
  read_slots(reader,
             {{"subsystem", 2},
              {"DLL characteristics", 2, Kind::linking},
              {"stack reserve", pointer},
              {"stack commit", pointer},
              {"heap reserve", pointer},
              {"heap commit", pointer},
              {"loader flags"},
              {"number of directories"}},
             fields);
  const Directory signature = image.directory(Table::certificates);
  fields.push_back(
      {Kind::signature, "certificate table", fmt::format("{} bytes at {:#x}", signature.size, signature.address)});
  fields.push_back({.kind = Kind::signature,
                    .name = "is signed",
                    .value = signature.size != 0 ? "yes" : "no",
                    .objection = doubt("Windows or Secure Boot may refuse the side that is not signed")});
  reader.skip(8 * image.directories.size());
  if (!reader.at_end()) fields.push_back({Kind::content, "further bytes", to_hex(reader.text(reader.remaining()))});
  return fields;
}

Fields section_fields(const Image& image) {
  Fields fields;
  const Section* previous = nullptr;
  for (const Section& section : image.sections) {
    Reader reader(section.header);
    const std::string_view name = reader.text(8);
    fields.push_back({Kind::content, "section", section.name});
    fields.push_back({name.starts_with('/') ? Kind::offset : Kind::content, section.name + " stored name",
                      escape_bytes(trim_end(name, {"\0", 1}))});
    // The size says nothing of its own if it only tells the content from the padding.
    const bool size_follows = section.memory_size <= section.bytes.size() && section.has_plain_padding();
    const bool address_follows =
        holds_file(section) || (previous != nullptr && section.address == end_of(image, *previous));
    read_slots(reader,
               {{" size in memory", 4, size_follows ? Kind::size : Kind::content},
                {" address", 4, address_follows ? Kind::offset : Kind::content},
                {" size in the file", 4, has_plain_stored_size(image, section) ? Kind::size : Kind::content},
                {" offset", 4, Kind::offset},
                {" offset of relocations"},
                {" offset of line numbers"},
                {" number of relocations", 2},
                {" number of line numbers", 2},
                {" flags"}},
               fields, section.name);
    previous = &section;
  }
  return fields;
}

}  // namespace

bool holds_file(const Section& section) {
  constexpr auto names =
      std::to_array<std::string_view>({".linux", ".initrd", ".ucode", ".osrel", ".cmdline", ".uname", ".splash", ".dtb",
                                       ".dtbauto", ".sbat", ".pcrsig", ".pcrpkey", ".profile"});
  return std::ranges::find(names, section.name) != names.end();
}

void describe_headers(const Image& image, Kind time_kind, bool is_all_read, Description& out) {
  describe_dos_program(image, out);
  out.views.push_back(
      fields_view("PE headers", header_fields(image, time_kind, is_all_read ? Kind::offset : Kind::code)));
  out.views.push_back(directories_view(image, is_all_read ? Kind::offset : Kind::content));
  out.views.push_back(fields_view("section table", section_fields(image)));
  out.claimed.insert(out.claimed.end(), {image.coff_header, image.optional_header});
  for (const Section& section : image.sections) out.claimed.push_back(section.header);
}

}  // namespace diffcause::executable::pe
