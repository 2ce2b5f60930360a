// The loader finds a symbol through a hash table, so a tampered one could hide a symbol or lead to another. A table
// that finds just the symbols that there are follows from them, and needs no row.

#include "formats/elf/program/program.h"
#include "formats/elf/versions.h"
#include "io/errors.h"

namespace diffcause::elf {
namespace {

bool is_export(const Symbol& symbol) { return symbol.binding != STB_LOCAL && symbol.stored_section != SHN_UNDEF; }

std::vector<std::uint64_t> read_words(Reader& reader, std::uint64_t count, std::size_t size) {
  std::vector<std::uint64_t> words;
  while (words.size() < count) words.push_back(reader.number(size));
  return words;
}

bool is_sound_gnu_hash(const Image& image, const Section& section, const SymbolTable& symbols) {
  Reader reader = image.reader(section.bytes);
  const std::uint32_t bucket_count = reader.u32();
  const std::uint32_t first = reader.u32();
  const std::uint32_t filter_size = reader.u32();
  const std::uint32_t shift = reader.u32();
  const std::vector<std::uint64_t> filter = read_words(reader, filter_size, image.word_size());
  const std::vector<std::uint64_t> buckets = read_words(reader, bucket_count, 4);
  if (filter.empty() || buckets.empty() || shift >= 32) return false;

  std::vector<std::uint64_t> expected_filter(filter.size());
  std::vector<std::uint64_t> expected_buckets(buckets.size());
  std::optional<std::uint32_t> open_chain;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (i < first || reader.at_end()) {
      if (is_export(symbols.at(i))) return false;
      continue;
    }
    std::uint32_t hash = 5381;
    for (const char c : symbols.name(symbols.at(i))) hash = hash * 33 + static_cast<std::uint8_t>(c);
    const std::size_t width = 8 * image.word_size();
    expected_filter[hash / width % filter.size()] |= std::uint64_t{1} << hash % width | std::uint64_t{1}
                                                                                            << (hash >> shift) % width;
    const std::uint32_t bucket = hash % bucket_count;
    const std::uint32_t link = reader.u32();
    if ((link | 1U) != (hash | 1U) || (open_chain ? *open_chain != bucket : expected_buckets[bucket] != 0))
      return false;
    if (!open_chain) expected_buckets[bucket] = i;
    open_chain = link % 2 == 0 ? std::optional(bucket) : std::nullopt;
  }
  return !open_chain && reader.at_end() && filter == expected_filter && buckets == expected_buckets;
}

bool is_sound_sysv_hash(const Image& image, const Section& section, const SymbolTable& symbols) {
  const std::size_t size = section.entry_size == 8 ? 8 : 4;
  Reader reader = image.reader(section.bytes);
  const std::uint64_t bucket_count = reader.number(size);
  if (reader.number(size) != symbols.size()) return false;
  const std::vector<std::uint64_t> buckets = read_words(reader, bucket_count, size);
  const std::vector<std::uint64_t> links = read_words(reader, symbols.size(), size);
  std::vector<bool> found(symbols.size());
  for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) {
    for (std::uint64_t i = buckets[bucket]; i != 0; i = links[i]) {
      if (i >= found.size() || found[i] || version_hash(symbols.name(symbols.at(i))) % bucket_count != bucket)
        return false;
      found[i] = true;
    }
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!found[i] && (links[i] != 0 || is_export(symbols.at(i)))) return false;
  }
  return reader.at_end();
}

bool is_sound(const Loaded& file, const Section& section) {
  const auto symbols = file.symbol_tables.find(section.link);
  try {
    return symbols != file.symbol_tables.end() &&
           (section.type == SHT_HASH ? is_sound_sysv_hash : is_sound_gnu_hash)(file.image, section, symbols->second);
  } catch (const BadInput&) {
    return false;
  }
}

}  // namespace

void add_hash_tables(const Loaded& file, ProgramDetails& out) {
  AddressTable table{"hash tables"};
  for (const Section& section : file.image.sections()) {
    if ((section.type == SHT_HASH || section.type == SHT_GNU_HASH) && !is_sound(file, section))
      table.rows.push_back(opaque_row(section.name, section.bytes));
  }
  out.tables.push_back(std::move(table));
}

}  // namespace diffcause::elf
