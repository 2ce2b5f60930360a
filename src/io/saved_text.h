#pragma once

#include <cstdint>
#include <string>

#include "io/bytes.h"

namespace diffcause {

class Workspace;

struct SavedText {
  Bytes text;
  std::string damage;  ///< what ended a compressed file early; empty if nothing did
};

/// A text file as it may have been saved: compressed, in UTF-16, or with a byte order mark. `-` is standard input.
/// Throws std::system_error if it cannot be read, and BadInput if it is no text or has more than `limit` bytes.
SavedText read_saved_text(const std::string& path, std::uint64_t limit, Workspace& workspace);

}  // namespace diffcause
