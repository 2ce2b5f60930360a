#include "formats/elf/versions.h"

namespace diffcause::elf {
namespace {

VersionRecord read_record(Reader& in, bool defines) {
  VersionRecord record{.position = in.position(), .revision = in.u16()};
  if (defines) {
    record.flags = in.u16();
    record.index = in.u16();
  }
  record.count = in.u16();
  (defines ? record.hash : record.file_offset) = in.u32();
  record.first_name = in.u32();
  record.next = in.u32();
  record.bytes = in.since(record.position);
  return record;
}

VersionName read_name(Reader& in, bool defines) {
  VersionName name{.position = in.position()};
  if (!defines) {
    name.hash = in.u32();
    name.flags = in.u16();
    name.index = in.u16();
  }
  name.name_offset = in.u32();
  name.next = in.u32();
  name.bytes = in.since(name.position);
  return name;
}

}  // namespace

std::vector<VersionRecord> read_version_records(const Image& image, const Section& section) {
  const bool defines = section.type == SHT_GNU_verdef;
  const std::size_t record_size = defines ? sizeof(Elf64_Verdef) : sizeof(Elf64_Verneed);
  const std::size_t name_size = defines ? sizeof(Elf64_Verdaux) : sizeof(Elf64_Vernaux);
  // Records can share their lists, so without a limit the names would grow with the square of the size.
  std::size_t names_left = section.bytes.size() / name_size;

  std::vector<VersionRecord> records;
  Reader in = image.reader(section.bytes);
  for (std::uint64_t at = 0; records.size() < section.info && at + record_size <= section.bytes.size();) {
    VersionRecord& record = records.emplace_back(read_record(in.seek(at), defines));
    std::uint64_t name_at = at + record.first_name;
    while (record.names.size() < record.count && name_at + name_size <= section.bytes.size() && names_left > 0) {
      --names_left;
      const VersionName& name = record.names.emplace_back(read_name(in.seek(name_at), defines));
      if (name.next < name_size) break;
      name_at += name.next;
    }
    if (record.next < record_size) break;
    at += record.next;
  }
  return records;
}

std::uint32_t version_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4U) + static_cast<std::uint8_t>(c);
    hash = (hash ^ (hash >> 24U & 0xf0U)) & 0x0fffffffU;
  }
  return hash;
}

SymbolVersions::SymbolVersions(const Image& image) : image_(image) {
  if (const Section* section = image.section_of_type(SHT_GNU_versym)) entries_ = section->bytes;
  if (const Section* section = image.section_of_type(SHT_GNU_verdef)) {
    for (const VersionRecord& record : read_version_records(image, *section)) {
      if (record.names.empty()) continue;
      versions_.emplace(record.index,
                        Version{record.index, false, record.names[0].name_offset, image.linked_strings(*section)});
    }
  }
  if (const Section* section = image.section_of_type(SHT_GNU_verneed)) {
    for (const VersionRecord& record : read_version_records(image, *section)) {
      for (const VersionName& name : record.names) {
        versions_.emplace(name.index, Version{name.index, true, name.name_offset, image.linked_strings(*section)});
      }
    }
  }
}

std::uint16_t SymbolVersions::entry(std::size_t symbol_index) const {
  if (symbol_index >= entries_.size() / sizeof(Elf64_Versym)) return 0;
  return image_.reader(entries_).seek(symbol_index * sizeof(Elf64_Versym)).u16();
}

const SymbolVersions::Version* SymbolVersions::find(std::uint16_t entry) const {
  const std::uint16_t index = entry % hidden_bit;
  const auto found = versions_.find(index);
  return index <= VER_NDX_GLOBAL || found == versions_.end() ? nullptr : &found->second;
}

}  // namespace diffcause::elf
