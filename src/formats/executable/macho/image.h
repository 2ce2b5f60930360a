#pragma once

// One architecture of a Mach-O file: a header, then load commands that describe the segments and their sections, and
// point to the linker's tables at the end of the file.

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/executable/records.h"

namespace diffcause::executable::macho {

enum CommandType : std::uint32_t {
  segment_32 = 0x1,
  symbol_table = 0x2,
  dynamic_symbol_table = 0xb,
  segment_64 = 0x19,
  uuid = 0x1b,
  code_signature = 0x1d,
  dyld_info = 0x22,
  function_starts = 0x26,
  data_in_code = 0x29,
  build_version = 0x32,
  dyld_info_only = 0x80000022,
  entry_point = 0x80000028,
  exports_trie = 0x80000033,
  chained_fixups = 0x80000034,
};

struct Command {
  std::uint32_t type = 0;
  Bytes body;  ///< what follows its type and size
};

struct Section {
  std::string segment;
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint32_t flags = 0;
  Bytes header;
  Bytes bytes;
  Bytes relocations;

  [[nodiscard]] std::string title() const { return segment + "," + name; }
  [[nodiscard]] unsigned type() const { return flags & 0xffU; }
  [[nodiscard]] bool is_zero_fill() const { return type() == 0x1 || type() == 0xc || type() == 0x12; }
  [[nodiscard]] bool is_code() const { return (flags & 0x80000400U) != 0; }
  [[nodiscard]] bool is_dwarf() const { return segment == "__DWARF" && !is_code(); }
};

struct Segment {
  std::string name;
  std::uint64_t address = 0;
  Bytes header;  ///< the body of its command, up to the sections
  std::vector<Section> sections;
};

struct Symbol {
  std::string_view name;
  std::uint8_t type = 0;
  std::uint8_t section = 0;  ///< from 1, counted through all segments
  std::uint16_t description = 0;
  std::uint64_t value = 0;

  /// Such an entry tells a debugger which object file holds the DWARF. Its value is when that was written.
  [[nodiscard]] bool names_object_file() const { return type == 0x66; }
  /// Nothing links to an entry for a debugger, or to a local symbol, by its name.
  [[nodiscard]] Use use_of_name() const { return (type & 0xe0U) != 0 || (type & 1U) == 0 ? Use::debug : Use::loaded; }
};

struct Image {
  /// Throws BadInput unless the header and the load commands can be read.
  explicit Image(Bytes whole);

  [[nodiscard]] Reader reader(const Bytes& part) const { return Reader(part, order); }
  [[nodiscard]] std::size_t pointer_size() const { return is_64_bit ? 8 : 4; }
  /// Reads an offset and a count, and returns that part of the file.
  [[nodiscard]] Bytes table(Reader& command, std::size_t entry_size = 1) const;
  /// The table whose offset and count are at `position` in the command of that type, if there is one.
  [[nodiscard]] Bytes table_of(CommandType type, std::size_t position = 0, std::size_t entry_size = 1) const;
  /// Where the header is loaded. The linker's tables count from there.
  [[nodiscard]] std::uint64_t base() const;
  /// `names` is made from `strings`.
  [[nodiscard]] std::vector<Symbol> read_symbols(StringTable& names) const;
  [[nodiscard]] std::vector<std::uint64_t> read_function_starts() const;

  Bytes file;
  std::endian order = std::endian::little;
  bool is_64_bit = false;
  std::uint32_t cpu = 0;
  std::uint32_t cpu_subtype = 0;
  bool is_object = false;
  Bytes header;
  Bytes command_bytes;
  std::vector<Command> commands;  ///< all but the segments
  std::vector<Segment> segments;
  Bytes symbols;
  Bytes strings;
};

bool is_image(const Bytes& file);
/// As `lipo` calls it, such as `arm64`.
std::string architecture_name(std::uint32_t cpu, std::uint32_t subtype);

}  // namespace diffcause::executable::macho
