#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format bzip2_format;
extern const Format gzip_format;
extern const Format lz4_format;
extern const Format lzip_format;
extern const Format lzma_format;
extern const Format rust_object_format;
extern const Format xz_format;
extern const Format zstd_format;

/// It recognises nothing, but lets a plain file be compared with the payload of a compressed one.
extern const Format uncompressed_format;

/// In order of precedence.
std::vector<const Format*> compressed_formats();

}  // namespace diffcause
