#include "formats/code/program.h"

#include <algorithm>

#include "io/reader.h"

namespace diffcause {

const LoadedSection* Program::section_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(sections, address, {}, &LoadedSection::address);
  return after != sections.begin() && address < std::prev(after)->end() ? &*std::prev(after) : nullptr;
}

std::optional<std::uint64_t> Program::number_at(std::uint64_t address, std::size_t size) const {
  const LoadedSection* section = section_at(address);
  if (section == nullptr || address - section->address + size > section->bytes.size()) return std::nullopt;
  return Reader(section->bytes.borrowed(), byte_order).seek(address - section->address).number(size);
}

std::vector<Fixup> Program::bare_addresses(const LoadedSection& section, std::uint32_t type,
                                           const std::function<bool(std::uint64_t)>& may_be_address) const {
  std::vector<Fixup> found;
  std::uint64_t address = align_up(section.address, word_size);
  Reader words(section.bytes.clamp(address - section.address, section.size), byte_order);
  for (; words.remaining() >= word_size; address += word_size) {
    const std::uint64_t value = words.number(word_size);
    if (value != 0 && may_be_address(value))
      found.push_back(
          {.address = address, .size = static_cast<std::uint8_t>(word_size), .type = type, .target = value});
  }
  return found;
}

}  // namespace diffcause
