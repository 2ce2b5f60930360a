#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format ar_format;
extern const Format tar_format;

/// In order of precedence.
std::vector<const Format*> archive_formats();

}  // namespace diffcause
