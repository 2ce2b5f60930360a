#pragma once

#include <functional>
#include <vector>

#include "formats/elf/image.h"

namespace diffcause::elf {

struct Relocation {
  std::uint64_t offset = 0;
  std::uint64_t info = 0;    ///< `symbol` and `type` together
  std::uint32_t symbol = 0;  ///< an index into the table that the section links to
  std::uint32_t type = 0;    ///< 64-bit MIPS packs three types in here, the first in the lowest byte
  std::int64_t addend = 0;   ///< 0 unless the section has addends
};

/// The types of sections that glibc does not name: LLVM's compact form of REL and RELA, and Android's packed ones.
constexpr std::uint32_t compact_relocations = 0x40000014;
constexpr std::uint32_t android_rel = 0x60000001;
constexpr std::uint32_t android_rela = 0x60000002;
constexpr std::uint32_t android_relr = 0x6fffff00;

/// Whether it is REL or RELA, in any form.
bool lists_relocations(const Section& section);
/// Whether it is RELR, which only tells where the load address is added.
bool packs_relative_relocations(const Section& section);
/// Whether it is either.
bool holds_relocations(const Section& section);
/// If its entries have no addends, those are in the bytes to be relocated.
bool has_addends(const Section& section);
/// It is 1 where the entries vary in size.
std::size_t relocation_entry_size(const Image& image, const Section& section);

/// Visits the entries of a section that lists relocations. Throws BadInput.
void for_each_relocation(const Image& image, const Section& section,
                         const std::function<void(const Relocation&)>& visit);
std::vector<Relocation> read_relocations(const Image& image, const Section& section);
/// The addresses that a RELR section packs. The load address is added to the word at each.
std::vector<std::uint64_t> read_relative_relocations(const Image& image, const Section& section);

}  // namespace diffcause::elf
