#include "formats/elf/relocations.h"

namespace diffcause::elf {

bool holds_relocations(const Section& section) {
  return section.type == SHT_REL || section.type == SHT_RELA || section.type == SHT_RELR;
}

std::size_t relocation_entry_size(const Image& image, const Section& section) {
  if (section.type == SHT_RELR) return image.word_size();
  return image.word_size() * (section.type == SHT_RELA ? 3 : 2);
}

std::vector<Relocation> read_relocations(const Image& image, const Section& section) {
  const std::size_t entry_size = relocation_entry_size(image, section);
  const unsigned type_bits = image.is_64_bit() ? 32 : 8;
  std::vector<Relocation> relocations;
  relocations.reserve(section.bytes.size() / entry_size);
  for (Reader in = image.reader(section.bytes); in.remaining() >= entry_size;) {
    Relocation relocation{.offset = in.number(image.word_size())};
    if (image.is_64_bit() && image.machine() == EM_MIPS) {
      // The symbol, and then four single bytes, whatever the byte order.
      relocation.info = in.u32();
      for (int i = 0; i < 4; ++i) relocation.info = relocation.info << 8U | in.u8();
    } else {
      relocation.info = in.number(image.word_size());
    }
    relocation.symbol = static_cast<std::uint32_t>(relocation.info >> type_bits);
    relocation.type = static_cast<std::uint32_t>(relocation.info & ((std::uint64_t{1} << type_bits) - 1));
    if (section.type == SHT_RELA) relocation.addend = in.signed_number(image.word_size());
    relocations.push_back(relocation);
  }
  return relocations;
}

// An even entry is an address. An odd one is a bitmap of the words that follow what the entry before it dealt with.
std::vector<std::uint64_t> read_relative_relocations(const Image& image, const Section& section) {
  const std::size_t word = image.word_size();
  std::vector<std::uint64_t> addresses;
  std::uint64_t next = 0;
  for (Reader in = image.reader(section.bytes); in.remaining() >= word;) {
    const std::uint64_t entry = in.number(word);
    if (entry % 2 == 0) {
      addresses.push_back(entry);
      next = entry + word;
      continue;
    }
    for (std::size_t bit = 1; bit < 8 * word; ++bit, next += word) {
      if ((entry >> bit & 1U) != 0) addresses.push_back(next);
    }
    // Each address names a word of the file, so a sound file has fewer of them than bytes.
    if (addresses.size() > image.file().size()) in.fail("too many relative relocations");
  }
  return addresses;
}

}  // namespace diffcause::elf
