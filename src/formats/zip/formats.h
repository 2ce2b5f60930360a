#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format jar_signature_format;
extern const Format manifest_format;
extern const Format wheel_record_format;
extern const Format zip_format;

/// In order of precedence.
std::vector<const Format*> zip_formats();

}  // namespace diffcause
