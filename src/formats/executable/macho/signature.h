#pragma once

#include "formats/view.h"

namespace diffcause::executable::macho {

/// Everything in the code signature of `image`, with its hashes recomputed. Throws BadInput.
Fields signature_fields(const Bytes& signature, const Bytes& image);

}  // namespace diffcause::executable::macho
