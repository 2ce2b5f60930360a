#include "formats/elf/lto.h"

#include <algorithm>
#include <set>

#include "formats/code/program.h"
#include "io/text.h"

namespace diffcause::elf {

std::string_view lto_suffix(const Section& section) {
  if (!section.name.starts_with(".gnu.lto_") || section.has(SHF_ALLOC)) return {};
  const std::string_view suffix = section.name.substr(section.name.rfind('.') + 1);
  return std::ranges::all_of(suffix, is_hex_digit) ? suffix : "";
}

std::string without_lto_suffix(std::string name, const Section& section) {
  if (lto_suffix(section).empty()) return name;
  const std::string ending = std::string(".").append(lto_suffix(section));
  const std::size_t start = name.rfind(ending);
  return start == std::string::npos ? name : name.erase(start, ending.size());
}

void add_lto_suffixes(const SharedImage& image, Views& views) {
  Fields fields;
  std::set<std::string_view> seen{""};
  for (const Section& section : image->sections()) {
    const std::string_view suffix = lto_suffix(section);
    if (seen.insert(suffix).second) fields.push_back({Kind::random, "suffix", std::string(suffix)});
  }
  if (!fields.empty()) views.push_back({.title = "names of the LTO sections", .fields = [fields] { return fields; }});
}

void remove_lto_suffixes(const Image& image, ProgramDetails& details) {
  const auto table = std::ranges::find(details.tables, "sections", &AddressTable::title);
  if (table == details.tables.end() || table->rows.size() != image.sections().size()) return;
  for (const Section& section : image.sections()) {
    std::string& text = table->rows[section.index].text;
    text = without_lto_suffix(std::move(text), section);
  }
}

}  // namespace diffcause::elf
