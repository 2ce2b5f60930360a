#include "formats/executable/pe/tables.h"

#include "io/text.h"

namespace diffcause::executable::pe {
namespace {

std::string name_at(const Image& image, std::uint64_t address, Allowance& allowance) {
  const std::string_view name = until_nul(image.from(address).view());
  allowance.spend(name.size());
  return escape_bytes(name);
}

/// `next` names the library and its first slot.
void read_thunks(const Image& image, std::uint64_t names, Import next, Allowance& allowance, std::vector<Import>& all) {
  const std::size_t width = image.pointer_size();
  Reader reader(image.from(names));
  while (const std::uint64_t thunk = reader.number(width)) {
    allowance.spend(sizeof(Import) + next.library.size());
    const bool by_ordinal = thunk >> (8 * width - 1) != 0;
    next.name = by_ordinal ? "#" + std::to_string(thunk & 0xffffU) : name_at(image, thunk + 2, allowance);
    next.thunk = thunk;
    all.push_back(next);
    next.slot += width;
  }
}

}  // namespace

std::vector<Import> read_imports(const Image& image) {
  std::vector<Import> all;
  Allowance allowance(image.file);
  for (Reader reader(image.table(Table::imports)); reader.remaining() >= 20;) {
    const std::uint32_t names = reader.u32();
    const std::uint32_t library = reader.skip(8).u32();
    const std::uint32_t slots = reader.u32();
    if (library == 0 || slots == 0) break;
    read_thunks(image, names != 0 ? names : slots, {.library = name_at(image, library, allowance), .slot = slots},
                allowance, all);
  }
  for (Reader reader(image.table(Table::delayed_imports)); reader.remaining() >= 32; reader.skip(12)) {
    const bool has_relative_addresses = (reader.u32() & 1U) != 0;
    const std::uint32_t library = reader.u32();
    const std::uint32_t slots = reader.skip(4).u32();
    if (library == 0 || !has_relative_addresses) break;
    read_thunks(image, reader.u32(), {.library = name_at(image, library, allowance), .slot = slots, .delayed = true},
                allowance, all);
  }
  return all;
}

std::vector<Export> read_exports(const Image& image) {
  Reader header(image.table(Table::exports));
  if (header.at_end()) return {};
  const Directory directory = image.directory(Table::exports);
  const std::uint64_t first_ordinal = header.seek(16).u32();
  const std::uint32_t count = header.u32();
  const std::uint32_t name_count = header.u32();
  if (count == 0) return {};
  Allowance allowance(image.file);
  std::vector<Export> all;
  for (Reader addresses(image.from(header.u32())); all.size() < count;) {
    Export item{.ordinal = first_ordinal + all.size(), .address = addresses.u32()};
    if (item.address - directory.address < directory.size) item.forwarded_to = name_at(image, item.address, allowance);
    all.push_back(std::move(item));
  }
  if (name_count > 0) {
    Reader names(image.from(header.u32()));
    Reader indices(image.from(header.u32()));
    for (std::uint32_t i = 0; i < name_count; ++i) {
      const std::size_t index = indices.u16();
      if (index >= all.size()) indices.fail("a name belongs to no export");
      all[index].names.push_back(name_at(image, names.u32(), allowance));
    }
  }
  std::erase_if(all, [](const Export& item) { return item.address == 0; });
  return all;
}

std::vector<Symbol> read_symbols(const Image& image, StringTable& names) {
  std::vector<Symbol> all;
  for (Reader reader(image.symbol_table); !reader.at_end();) {
    const Bytes name = reader.bytes(8);
    const std::uint64_t number = Reader(name).u64();
    const bool is_long = number != 0 && (number & 0xffffffffU) == 0;
    all.push_back({.name = is_long ? names.at(number >> 32U) : trim_end(name.view(), {"\0", 1}),
                   .value = reader.u32(),
                   .section = static_cast<std::int16_t>(reader.u16()),
                   .type = reader.u16(),
                   .storage_class = reader.u8(),
                   .auxiliary = reader.bytes(symbol_size * reader.u8())});
  }
  return all;
}

std::string auxiliary_text(const Symbol& symbol) {
  constexpr std::uint8_t file_class = 103;
  const std::string_view bytes = symbol.auxiliary.view();
  return symbol.storage_class == file_class ? escape_bytes(trim_end(bytes, {"\0", 1})) : to_hex(bytes);
}

std::vector<BaseRelocation> read_base_relocations(const Image& image) {
  std::vector<BaseRelocation> all;
  for (Reader reader(image.table(Table::base_relocations)); reader.remaining() >= 8;) {
    const std::uint64_t page = reader.u32();
    const std::uint32_t size = reader.u32();
    if (size < 8) break;
    for (Reader block(reader.bytes(size - 8)); block.remaining() >= 2;) {
      const unsigned entry = block.u16();
      if (entry >> 12U != 0) all.push_back({page + (entry & 0xfffU), entry >> 12U});
    }
  }
  return all;
}

std::vector<std::uint32_t> read_function_starts(const Image& image) {
  const std::size_t entry_size = image.machine == cpu::x86_64 ? 12 : 8;
  std::vector<std::uint32_t> starts;
  for (Reader reader(image.table(Table::exceptions)); reader.remaining() >= entry_size; reader.skip(entry_size - 4))
    starts.push_back(reader.u32());
  return starts;
}

}  // namespace diffcause::executable::pe
