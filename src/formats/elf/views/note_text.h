#pragma once

#include <string>

#include "formats/elf/notes.h"

namespace diffcause::elf {

/// Such as `NT_GNU_ABI_TAG (ABI version tag)`.
std::string note_type(const Image& image, const Note& note);
/// The description in words, indented as readelf has it; in hexadecimal if words would leave out any of its bits.
std::string note_description(const Image& image, const Note& note);

}  // namespace diffcause::elf
