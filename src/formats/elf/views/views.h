#pragma once

// The views of an ELF file. Each function adds a view that holds what `readelf --wide` prints, with the bytes that it
// shows. Where that text leaves something out, a second view follows, which is empty for most files.

#include <memory>
#include <vector>

#include "formats/elf/image.h"
#include "formats/view.h"

namespace diffcause {
class Workspace;
}

namespace diffcause::elf {

using SharedImage = std::shared_ptr<const Image>;
using Views = std::vector<View>;

void add_file_header(const SharedImage& image, Views& views);
void add_program_headers(const SharedImage& image, Views& views);
void add_section_headers(const SharedImage& image, Views& views);
void add_symbols(const SharedImage& image, Views& views);
void add_relocations(const SharedImage& image, Views& views);
void add_dynamic(const SharedImage& image, Views& views);
void add_notes(const SharedImage& image, Views& views);
void add_versions(const SharedImage& image, Views& views);
/// These two have only fields.
void add_string_tables(const SharedImage& image, Views& views);
void add_hardening(const SharedImage& image, Views& views);
/// A dump of each section that none of the above shows.
void add_section_dumps(const SharedImage& image, Workspace& workspace, Views& views);

}  // namespace diffcause::elf
