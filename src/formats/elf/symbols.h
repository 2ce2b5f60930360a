#pragma once

#include <map>
#include <optional>

#include "formats/elf/image.h"

namespace diffcause::elf {

struct Symbol {
  std::uint32_t name_offset = 0;
  std::uint64_t value = 0;
  std::uint64_t size = 0;
  std::uint8_t type = 0;
  std::uint8_t binding = 0;
  std::uint8_t other = 0;                ///< the visibility, and bits that depend on the machine
  std::uint16_t stored_section = 0;      ///< may be a special value, such as SHN_UNDEF or SHN_ABS
  std::optional<std::uint32_t> section;  ///< the index of the section that defines it, if one does
};

/// Reads the entries of a SYMTAB or DYNSYM section as they are asked for. It must not outlive the image.
class SymbolTable {
 public:
  SymbolTable(const Image& image, const Section& section, Bytes extended_indexes);

  [[nodiscard]] const Section& section() const { return section_; }
  [[nodiscard]] const Bytes& bytes() const { return bytes_; }
  [[nodiscard]] const StringTable& strings() const { return strings_; }
  [[nodiscard]] std::size_t size() const { return bytes_.size() / entry_size_; }

  /// Throws BadInput if there is no such entry.
  [[nodiscard]] Symbol at(std::size_t index) const;
  /// A symbol that stands for a section goes by the name of that section.
  [[nodiscard]] std::string_view name(const Symbol& symbol) const;

 private:
  const Image& image_;
  const Section& section_;
  std::size_t entry_size_;
  Bytes bytes_;
  StringTable strings_;
  Bytes extended_indexes_;
};

/// Every symbol table, by the index of its section.
std::map<std::size_t, SymbolTable> symbol_tables(const Image& image);

}  // namespace diffcause::elf
