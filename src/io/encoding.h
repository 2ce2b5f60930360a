#pragma once

#include <string>

#include "io/bytes.h"

namespace diffcause {

/// Converts with iconv. Throws BadInput if it does not know the encoding, or the bytes are not in it.
std::string to_utf8(const Bytes& bytes, const std::string& encoding);

}  // namespace diffcause
