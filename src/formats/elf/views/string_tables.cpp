// What the string tables hold besides names. The names themselves are shown where they are used.

#include <algorithm>

#include "formats/elf/versions.h"
#include "formats/elf/views/names.h"
#include "formats/elf/views/table.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

/// The bytes of the file that are part of a name or its terminator.
class UsedBytes {
 public:
  explicit UsedBytes(const Image& image) : file_(image.file()), used_(file_.size()) {
    for (const Section& section : image.sections()) {
      mark(image.section_names(), section.name_offset);
      if (section.type != SHT_GNU_verdef && section.type != SHT_GNU_verneed) continue;
      const StringTable strings = image.linked_strings(section);
      for (const VersionRecord& record : read_version_records(image, section)) {
        mark(strings, record.file_offset);
        for (const VersionName& name : record.names) mark(strings, name.name_offset);
      }
    }
    for (const auto& [index, table] : symbol_tables(image)) {
      for (std::size_t i = 0; i < table.size(); ++i) mark(table.strings(), table.at(i).name_offset);
    }
    const Dynamic dynamic = read_dynamic(image);
    for (const DynamicEntry& entry : dynamic.entries) {
      if (holds_string(image, entry.tag)) mark(dynamic.strings, entry.value);
    }
  }

  [[nodiscard]] bool has(std::uint64_t offset) const { return used_[offset]; }

 private:
  void mark(const StringTable& table, std::uint64_t offset) {
    const std::optional<std::size_t> start = file_.offset_of(table.bytes);
    for (; start && offset < table.bytes.size() && !used_[*start + offset]; ++offset) {
      used_[*start + offset] = true;
      if (table.bytes.view()[offset] == '\0') break;
    }
  }

  const Bytes& file_;
  std::vector<bool> used_;
};

Fields unused_parts(const Image& image) {
  const UsedBytes used(image);
  Omissions omissions(image);
  for (const Section& section : image.sections()) {
    if (section.type != SHT_STRTAB || section.bytes.empty()) continue;
    const std::string name = escape_bytes(section.name);
    const std::string_view bytes = section.bytes.view();
    std::size_t zeros = 0;
    // The first byte is the empty name.
    for (std::size_t at = bytes.front() == '\0' ? 1 : 0; at < bytes.size(); ++at) {
      const std::size_t start = at;
      while (at < bytes.size() && bytes[at] != '\0' && !used.has(section.offset + at)) ++at;
      if (at > start) {
        omissions.add(Kind::text, "unused string in " + name, std::string(bytes.substr(start, at - start)));
      } else if (!used.has(section.offset + at)) {
        ++zeros;
      }
    }
    // Linkers leave no gaps there. CMake does, when it wipes out the run path of the build tree on installing.
    omissions.add(section.has(SHF_ALLOC) ? Kind::build_path : Kind::serialization, "unused space in " + name,
                  fmt::format("{} bytes", zeros));
    omissions.spend(bytes.size());
  }
  return omissions.finish();
}

}  // namespace

void add_string_tables(const SharedImage& image, Views& views) {
  View view{.title = "string tables",
            .depends_on = linked_bytes(*image, {SHT_STRTAB, SHT_SYMTAB, SHT_DYNSYM, SHT_GNU_verdef, SHT_GNU_verneed}),
            .fields = [image] { return unused_parts(*image); }};
  view.depends_on.insert(view.depends_on.end(), {image->section_table(), read_dynamic(*image).bytes});
  views.push_back(std::move(view));
}

}  // namespace diffcause::elf
