#pragma once

#include <string>

#include "io/decompress.h"

namespace diffcause {

/// Names the library and level that write the start of `stream` just as it is, such as `zlib, level 6`.
/// It tries only raw deflate and zstd, on a sample. If no trial matches, it says so.
std::string guess_settings(Codec codec, const Bytes& stream, Workspace& workspace);

}  // namespace diffcause
