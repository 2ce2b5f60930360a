#pragma once

#include "io/bytes.h"

namespace diffcause {

/// Decodes one block of LZO1X, which must fill `stored`. Throws BadInput if it is damaged or yields more than `limit`.
Bytes decode_lzo(const Bytes& stored, std::size_t limit);

}  // namespace diffcause
