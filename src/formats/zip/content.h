#pragma once

#include <memory>
#include <string>

#include "formats/zip/archive.h"
#include "io/stream.h"

namespace diffcause::zip {

/// The content of an entry, held to its stated size and CRC. One that cannot be decoded yields its stored bytes.
/// Whatever goes wrong is thrown at the end and also written to `problem`. Both arguments must outlive the stream.
std::unique_ptr<Stream> open_entry(const Entry& entry, std::string& problem, Workspace& workspace);

}  // namespace diffcause::zip
