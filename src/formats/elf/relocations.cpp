#include "formats/elf/relocations.h"

namespace diffcause::elf {
namespace {

constexpr std::uint8_t compact_addends_bit = 4;

unsigned type_bits_of(const Image& image) { return image.is_64_bit() ? 32 : 8; }

Relocation with_info_split(const Image& image, Relocation relocation) {
  const unsigned type_bits = type_bits_of(image);
  relocation.symbol = static_cast<std::uint32_t>(relocation.info >> type_bits);
  relocation.type = static_cast<std::uint32_t>(relocation.info & ((std::uint64_t{1} << type_bits) - 1));
  return relocation;
}

// A header gives the count, whether there are addends, and the unit of the offsets. Each entry then says how it differs
// from the one before. Its first number holds the step of the offset, above a flag for each other field that changes.
std::vector<Relocation> read_compact_relocations(const Image& image, const Section& section) {
  constexpr unsigned bits_per_byte = 7;
  std::vector<Relocation> relocations;
  if (section.bytes.empty()) return relocations;
  Reader in(section.bytes);
  const std::uint64_t header = in.uleb128();
  const unsigned flag_count = has_addends(section) ? 3 : 2;
  const std::size_t unused_bits = 64 - 8 * image.word_size();
  std::uint64_t position = 0;
  std::uint64_t addend = 0;
  for (Relocation entry; relocations.size() < header / 8; relocations.push_back(entry)) {
    // With its flags the first number can be wider than 64 bits, so its first byte is read apart.
    const std::uint8_t first = in.u8();
    position += (first & 0x7fU) >> flag_count;
    if (first > 0x7f) position += in.uleb128() << (bits_per_byte - flag_count);
    const auto step = [&](unsigned flag) -> std::uint64_t {
      return flag < flag_count && (first >> flag & 1U) != 0 ? in.sleb128() : 0;
    };
    entry.symbol += static_cast<std::uint32_t>(step(0));
    entry.type += static_cast<std::uint32_t>(step(1));
    addend += step(2);
    entry.offset = position << header % 4 << unused_bits >> unused_bits;
    entry.addend = static_cast<std::int64_t>(addend << unused_bits) >> unused_bits;
    entry.info = std::uint64_t{entry.symbol} << type_bits_of(image) | entry.type;
  }
  if (!in.at_end()) in.fail("data after the last relocation");
  return relocations;
}

// The signature, the count and the first offset are followed by groups of entries. A group's flags tell which fields
// its entries share. Offsets and addends are given as steps.
std::vector<Relocation> read_android_relocations(const Image& image, const Section& section) {
  enum Flag : std::uint8_t { shares_info = 1, shares_offset_step = 2, shares_addend = 4, uses_addends = 8 };
  Reader in(section.bytes);
  if (in.text(4) != "APS2") in.fail("packed relocations without their signature");
  const auto number = [&in] { return static_cast<std::uint64_t>(in.sleb128()); };
  const std::uint64_t count = number();
  // Each entry is about a word of the file, but may itself take no room at all.
  if (count > image.file().size() / image.word_size()) in.fail("too many packed relocations");
  std::vector<Relocation> relocations;
  Relocation entry{.offset = number()};
  std::uint64_t addend = 0;
  while (relocations.size() < count) {
    const std::uint64_t size = number();
    const std::uint64_t flags = number();
    const auto has = [flags](Flag flag) { return (flags & flag) != 0; };
    if (size > count - relocations.size() || (has(uses_addends) && !has_addends(section)))
      in.fail("an unsound group of packed relocations");
    const std::uint64_t step = has(shares_offset_step) ? number() : 0;
    if (has(shares_info)) entry.info = number();
    addend = !has(uses_addends) ? 0 : addend + (has(shares_addend) ? number() : 0);
    for (std::uint64_t i = 0; i < size; ++i) {
      entry.offset += has(shares_offset_step) ? step : number();
      if (!has(shares_info)) entry.info = number();
      if (has(uses_addends) && !has(shares_addend)) addend += number();
      entry.addend = static_cast<std::int64_t>(addend);
      relocations.push_back(with_info_split(image, entry));
    }
  }
  if (!in.bytes(in.remaining()).all_zero()) in.fail("data after the last relocation");
  return relocations;
}

bool is_packed_for_android(const Section& section) {
  return section.has(SHF_ALLOC) && (section.type == android_rel || section.type == android_rela);
}

}  // namespace

bool lists_relocations(const Section& section) {
  return section.type == SHT_REL || section.type == SHT_RELA || section.type == compact_relocations ||
         is_packed_for_android(section);
}

bool packs_relative_relocations(const Section& section) {
  return section.type == SHT_RELR || section.type == android_relr;
}

bool holds_relocations(const Section& section) {
  return lists_relocations(section) || packs_relative_relocations(section);
}

bool has_addends(const Section& section) {
  if (section.type != compact_relocations) return section.type == SHT_RELA || section.type == android_rela;
  return !section.bytes.empty() && (section.bytes.at(0) & compact_addends_bit) != 0;
}

std::size_t relocation_entry_size(const Image& image, const Section& section) {
  if (section.type == compact_relocations || is_packed_for_android(section)) return 1;
  if (packs_relative_relocations(section)) return image.word_size();
  return image.word_size() * (section.type == SHT_RELA ? 3 : 2);
}

void for_each_relocation(const Image& image, const Section& section,
                         const std::function<void(const Relocation&)>& visit) {
  const std::size_t entry_size = relocation_entry_size(image, section);
  if (entry_size == 1) {
    const auto unpack = section.type == compact_relocations ? read_compact_relocations : read_android_relocations;
    for (const Relocation& relocation : unpack(image, section)) visit(relocation);
    return;
  }
  for (Reader in = image.reader(section.bytes); in.remaining() >= entry_size;) {
    Relocation relocation{.offset = in.number(image.word_size())};
    if (image.is_64_bit() && image.machine() == EM_MIPS) {
      // The symbol, and then four single bytes, whatever the byte order.
      relocation.info = in.u32();
      for (int i = 0; i < 4; ++i) relocation.info = relocation.info << 8U | in.u8();
    } else {
      relocation.info = in.number(image.word_size());
    }
    if (section.type == SHT_RELA) relocation.addend = in.signed_number(image.word_size());
    visit(with_info_split(image, relocation));
  }
}

std::vector<Relocation> read_relocations(const Image& image, const Section& section) {
  std::vector<Relocation> relocations;
  relocations.reserve(section.bytes.size() / (3 * image.word_size()));
  for_each_relocation(image, section, [&relocations](const Relocation& each) { relocations.push_back(each); });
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
