#include "formats/elf/dynamic.h"

#include <algorithm>

namespace diffcause::elf {

std::optional<std::uint64_t> Dynamic::value_of(std::uint64_t tag) const {
  const auto found = std::ranges::find(entries, tag, &DynamicEntry::tag);
  return found == entries.end() ? std::nullopt : std::optional(found->value);
}

Dynamic read_dynamic(const Image& image) {
  const Section* section = image.section_of_type(SHT_DYNAMIC);
  // A separate debug file has a section of this name without bytes, and a segment that points at nothing.
  if (section == nullptr) section = image.section_named(".dynamic");
  const Segment* segment = image.segment_of_type(PT_DYNAMIC);
  if (section == nullptr && segment == nullptr) return {};

  Dynamic dynamic{.offset = section != nullptr ? section->offset : segment->offset};
  Reader in = image.reader(section != nullptr ? section->bytes : segment->bytes);
  while (in.remaining() >= 2 * image.word_size()) {
    dynamic.entries.push_back({.tag = in.number(image.word_size()), .value = in.number(image.word_size())});
    if (dynamic.entries.back().tag == DT_NULL) break;
  }
  dynamic.bytes = in.since(0);

  // The loader goes by the address, so that comes before the section's link.
  if (const auto address = dynamic.value_of(DT_STRTAB)) {
    dynamic.strings.bytes = image.loaded_at(*address).clamp(0, dynamic.value_of(DT_STRSZ).value_or(0));
  }
  if (dynamic.strings.bytes.empty() && section != nullptr) dynamic.strings = image.linked_strings(*section);
  return dynamic;
}

}  // namespace diffcause::elf
