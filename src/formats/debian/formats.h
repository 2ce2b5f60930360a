#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format deb_format;
extern const Format md5sums_format;

/// In order of precedence.
std::vector<const Format*> debian_formats();

}  // namespace diffcause
