#pragma once

// How readelf spells some values, for other tables to spell them the same way.

#include <string>

#include "formats/elf/dynamic.h"
#include "formats/elf/symbols.h"
#include "model/use.h"

namespace diffcause::elf {

std::string segment_type(const Image& image, std::uint32_t type);
std::string section_type(const Image& image, std::uint32_t type);
std::string tag_name(const Image& image, std::uint64_t value);
/// Whether the value of such an entry is the offset of a string.
bool holds_string(const Image& image, std::uint64_t tag);
std::string entry_value(const Image& image, const Dynamic& dynamic, const DynamicEntry& entry);
std::string symbol_section(const Image& image, const Symbol& symbol);
/// Nothing links to a local symbol by its name.
Use use_of_name(const Symbol& symbol);
/// Its type, binding and visibility.
std::string symbol_attributes(const Image& image, const Symbol& symbol);

}  // namespace diffcause::elf
