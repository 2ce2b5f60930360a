#include "formats/elf/symbols.h"

namespace diffcause::elf {

SymbolTable::SymbolTable(const Image& image, const Section& section, Bytes extended_indexes)
    : image_(image),
      section_(section),
      entry_size_(image.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)),
      bytes_(whole_entries(section.bytes, entry_size_)),
      strings_(image.linked_strings(section)),
      extended_indexes_(std::move(extended_indexes)) {}

Symbol SymbolTable::at(std::size_t index) const {
  Reader in = image_.reader(bytes_.borrowed());
  Symbol symbol{.name_offset = in.seek(index * entry_size_).u32()};
  if (!image_.is_64_bit()) {
    symbol.value = in.u32();
    symbol.size = in.u32();
  }
  const std::uint8_t info = in.u8();
  symbol.type = ELF64_ST_TYPE(info);
  symbol.binding = ELF64_ST_BIND(info);
  symbol.other = in.u8();
  symbol.stored_section = in.u16();
  if (image_.is_64_bit()) {
    symbol.value = in.u64();
    symbol.size = in.u64();
  }

  if (symbol.stored_section == SHN_XINDEX && index < extended_indexes_.size() / sizeof(Elf32_Word)) {
    symbol.section = image_.reader(extended_indexes_).seek(index * sizeof(Elf32_Word)).u32();
  } else if (symbol.stored_section != SHN_UNDEF && symbol.stored_section < SHN_LORESERVE) {
    symbol.section = symbol.stored_section;
  }
  return symbol;
}

std::string_view SymbolTable::name(const Symbol& symbol) const {
  if (symbol.type == STT_SECTION && symbol.name_offset == 0 && symbol.section) {
    if (const Section* named = image_.section_at(*symbol.section)) return named->name;
  }
  return strings_.at(symbol.name_offset);
}

std::map<std::size_t, SymbolTable> symbol_tables(const Image& image) {
  std::map<std::size_t, Bytes> extended_indexes;
  for (const Section& section : image.sections()) {
    if (section.type == SHT_SYMTAB_SHNDX) extended_indexes.emplace(section.link, section.bytes);
  }
  std::map<std::size_t, SymbolTable> tables;
  for (const Section& section : image.sections()) {
    if (section.type == SHT_SYMTAB || section.type == SHT_DYNSYM) {
      tables.try_emplace(section.index, image, section, extended_indexes[section.index]);
    }
  }
  return tables;
}

}  // namespace diffcause::elf
