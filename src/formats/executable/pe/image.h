#pragma once

// A Portable Executable: a DOS program, then the COFF and optional headers, the section table, and the sections.
// Everything else is inside some section, and is found through the data directories. Every address here is relative
// to the image base.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/bytes.h"

namespace diffcause::executable::pe {

constexpr std::size_t dos_header_size = 64;
constexpr std::size_t symbol_size = 18;

namespace cpu {
constexpr std::uint16_t x86 = 0x14c;
constexpr std::uint16_t x86_64 = 0x8664;
constexpr std::uint16_t arm64 = 0xaa64;
}  // namespace cpu

enum class Table : std::size_t {
  exports = 0,
  imports = 1,
  resources = 2,
  exceptions = 3,
  certificates = 4,  ///< the one whose address is an offset in the file
  base_relocations = 5,
  debug = 6,
  load_configuration = 10,
  import_slots = 12,
  delayed_imports = 13,
  clr = 14,
};

/// What the header of a .NET assembly leads to, by the offset of each directory in it.
enum class ClrTable : std::size_t { metadata = 8, resources = 24, strong_name = 32 };

struct Directory {
  std::uint32_t address = 0;
  std::uint32_t size = 0;
};

struct Section {
  std::string name;
  std::uint32_t address = 0;
  std::uint32_t memory_size = 0;
  std::uint32_t flags = 0;
  Bytes header;
  Bytes bytes;  ///< as stored, with padding; shorter than stated if the file is cut off

  /// The address after its content, without the padding.
  [[nodiscard]] std::uint64_t end() const {
    return std::uint64_t{address} + (memory_size != 0 ? memory_size : bytes.size());
  }
  [[nodiscard]] bool is_code() const { return (flags & 0x20000020U) != 0; }
  [[nodiscard]] bool is_discardable() const { return (flags & 0x02000000U) != 0; }
  [[nodiscard]] bool is_writable() const { return (flags & 0x80000000U) != 0; }
  [[nodiscard]] bool is_dwarf() const {
    return (name.starts_with(".debug_") || name.starts_with(".zdebug_")) && is_discardable() && !is_code();
  }
  /// Whether all that is stored after its size in memory is what linkers pad with.
  [[nodiscard]] bool has_plain_padding() const;
};

struct Image {
  /// Throws BadInput unless the headers can be read.
  explicit Image(Bytes whole);

  [[nodiscard]] Directory directory(Table table) const;
  [[nodiscard]] const Section* section_at(std::uint64_t address) const;
  /// From `address` to the end of its section. Throws BadInput if there is none.
  [[nodiscard]] Bytes from(std::uint64_t address) const;
  /// The address of bytes that were sliced from a section.
  [[nodiscard]] std::optional<std::uint64_t> address_of(const Bytes& part) const;
  /// Empty if the image has no such table.
  [[nodiscard]] Bytes table(Table table) const;
  [[nodiscard]] Bytes clr_table(ClrTable which) const;
  [[nodiscard]] std::size_t pointer_size() const { return is_64_bit ? 8 : 4; }

  Bytes file;
  Bytes coff_header;  ///< with the signature
  Bytes optional_header;
  Bytes symbol_table;
  Bytes string_table;
  std::uint16_t machine = 0;
  std::uint32_t time_stamp = 0;
  bool is_64_bit = false;
  std::uint64_t base = 0;
  std::uint32_t entry_point = 0;
  std::uint32_t section_alignment = 0;
  std::vector<Directory> directories;
  std::vector<Section> sections;
};

/// Such as `export table`.
std::string directory_name(std::size_t index);

/// Goes by the two signatures and the magic of the optional header.
bool is_image(const Bytes& file);

}  // namespace diffcause::executable::pe
