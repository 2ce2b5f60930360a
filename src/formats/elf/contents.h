#pragma once

#include <optional>

#include "formats/elf/image.h"
#include "io/decompress.h"

namespace diffcause::elf {

/// How a section is compressed: with SHF_COMPRESSED, or in the older way that renames `.debug_x` to `.zdebug_x`.
struct Compression {
  Bytes header;
  Bytes stream;
  Codec codec = Codec::zlib;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;
  std::uint32_t reserved = 0;
};

/// Empty if the section is not compressed in any known way.
std::optional<Compression> compression_of(const Image& image, const Section& section);

/// The bytes of a section, decompressed if need be. Throws BadInput unless the stream is just what its header says.
Bytes contents_of(const Image& image, const Section& section, Workspace& workspace);

}  // namespace diffcause::elf
