#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format bzip2_format;
extern const Format gzip_format;
extern const Format xz_format;
extern const Format zstd_format;

/// In order of precedence.
std::vector<const Format*> compressed_formats();

}  // namespace diffcause
