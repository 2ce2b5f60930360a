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
  return Reader(Bytes(nullptr, section->bytes.view()), byte_order).seek(address - section->address).number(size);
}

}  // namespace diffcause
