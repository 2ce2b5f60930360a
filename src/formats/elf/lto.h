#pragma once

// GCC ends the names of its LTO sections with a number that is random unless -frandom-seed is given.

#include "formats/elf/views/views.h"

namespace diffcause {
struct ProgramDetails;
}

namespace diffcause::elf {

/// Empty for any other section.
std::string_view lto_suffix(const Section& section);

/// `name` without a dot and this section's suffix.
std::string without_lto_suffix(std::string name, const Section& section);

void add_lto_suffixes(const SharedImage& image, Views& views);

/// Takes the suffixes out of the table of sections, so that its rows pair.
void remove_lto_suffixes(const Image& image, ProgramDetails& details);

}  // namespace diffcause::elf
