#include "formats/executable/pe/image.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/allowance.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause::executable::pe {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t coff_header_size = 24;
constexpr std::size_t section_header_size = 40;
constexpr std::size_t most_directories = 16;
constexpr std::size_t most_sections = 1024;
constexpr std::size_t longest_section_name = 256;

std::uint64_t header_offset(const Bytes& file) { return Reader(file).seek(dos_header_size - 4).u32(); }

Section read_section(const Bytes& header, const Image& image) {
  Reader reader(header);
  std::string_view name = until_nul(reader.text(8));
  // A longer name is in the string table.
  const auto offset = name.starts_with('/') ? parse_unsigned(name.substr(1)) : std::nullopt;
  if (offset && *offset < image.string_table.size())
    name = until_nul(image.string_table.clamp(*offset, longest_section_name).view());
  Section section{.name = escape_bytes(name), .header = header};
  section.memory_size = reader.u32();
  section.address = reader.u32();
  const std::uint32_t stored_size = reader.u32();
  if (const std::uint32_t start = reader.u32(); start != 0) section.bytes = image.file.clamp(start, stored_size);
  section.flags = reader.skip(12).u32();
  return section;
}

}  // namespace

std::string directory_name(std::size_t index) {
  constexpr auto names =
      std::to_array<std::string_view>({"export", "import", "resource", "exception", "certificate", "base relocation",
                                       "debug", "architecture", "global pointer", "TLS", "load configuration",
                                       "bound import", "import address", "delayed import", "CLR", "reserved"});
  return fmt::format("{} table", names.at(index));
}

bool Section::has_plain_padding() const {
  const Bytes padding = bytes.clamp(memory_size, bytes.size());
  return padding.all_zero() ||
         (is_code() && memory_size != 0 && padding.view().find_first_not_of('\xcc') == std::string_view::npos);
}

bool is_image(const Bytes& file) {
  if (file.size() < dos_header_size || !file.starts_with("MZ")) return false;
  const std::uint64_t start = header_offset(file);
  return file.has_at(start, "PE\0\0"sv) &&
         (file.has_at(start + coff_header_size, "\x0b\x01") || file.has_at(start + coff_header_size, "\x0b\x02"));
}

Image::Image(Bytes whole) : file(std::move(whole)) {
  Reader reader(file);
  coff_header = reader.seek(header_offset(file)).bytes(coff_header_size);
  Reader coff(coff_header);
  machine = coff.skip(4).u16();
  const std::size_t section_count = coff.u16();
  if (section_count > most_sections) coff.fail("too many sections");
  time_stamp = coff.u32();
  const std::uint64_t symbols_start = coff.u32();
  const std::uint64_t symbols_size = symbol_size * coff.u32();
  // Stripping tools leave stale pointers behind, and the loader does not mind.
  if (const std::uint64_t end = symbols_start + symbols_size; symbols_start != 0 && end + 4 <= file.size()) {
    symbol_table = file.slice(symbols_start, symbols_size);
    string_table = file.clamp(end, Reader(file).seek(end).u32());
  }

  optional_header = reader.bytes(coff.u16());
  Reader optional(optional_header);
  is_64_bit = optional.u16() == 0x20b;
  entry_point = optional.seek(16).u32();
  base = optional.seek(is_64_bit ? 24 : 28).number(pointer_size());
  section_alignment = optional.u32();
  const std::size_t count = std::min<std::size_t>(optional.seek(is_64_bit ? 108 : 92).u32(), most_directories);
  while (directories.size() < count && optional.remaining() >= 8)
    directories.push_back({optional.u32(), optional.u32()});

  Allowance allowance(file);
  while (sections.size() < section_count) {
    sections.push_back(read_section(reader.bytes(section_header_size), *this));
    allowance.spend(sections.back().bytes.size());
  }
}

Directory Image::directory(Table table) const {
  const auto index = static_cast<std::size_t>(table);
  return index < directories.size() ? directories[index] : Directory();
}

const Section* Image::section_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(
      sections, [address](const Section& section) { return address >= section.address && address < section.end(); });
  return found == sections.end() ? nullptr : &*found;
}

Bytes Image::from(std::uint64_t address) const {
  const Section* section = section_at(address);
  if (section == nullptr) throw BadInput(fmt::format("address {:#x} is in no section", address));
  return section->bytes.from(address - section->address);
}

std::optional<std::uint64_t> Image::address_of(const Bytes& part) const {
  for (const Section& section : sections) {
    if (const auto offset = section.bytes.offset_of(part)) return section.address + *offset;
  }
  return std::nullopt;
}

Bytes Image::table(Table table) const {
  const auto [address, size] = directory(table);
  if (address == 0 || size == 0) return {};
  return table == Table::certificates ? file.slice(address, size) : from(address).clamp(0, size);
}

Bytes Image::clr_table(ClrTable which) const {
  Reader header(table(Table::clr));
  const std::uint32_t address = header.seek(static_cast<std::size_t>(which)).u32();
  return address == 0 ? Bytes() : from(address).slice(0, header.u32());
}

}  // namespace diffcause::executable::pe
