#pragma once

#include <vector>

#include "formats/elf/image.h"

namespace diffcause::elf {

struct Relocation {
  std::uint64_t offset = 0;
  std::uint64_t info = 0;    ///< `symbol` and `type` together
  std::uint32_t symbol = 0;  ///< an index into the table that the section links to
  std::uint32_t type = 0;    ///< 64-bit MIPS packs three types in here, the first in the lowest byte
  std::int64_t addend = 0;   ///< 0 in a REL section, whose addends are in the bytes to be relocated
};

/// Whether it is of type REL, RELA or RELR.
bool holds_relocations(const Section& section);
std::size_t relocation_entry_size(const Image& image, const Section& section);

/// The entries of a REL or RELA section.
std::vector<Relocation> read_relocations(const Image& image, const Section& section);
/// The addresses that a RELR section packs. The load address is added to the word at each.
std::vector<std::uint64_t> read_relative_relocations(const Image& image, const Section& section);

}  // namespace diffcause::elf
