#pragma once

#include "formats/format.h"

namespace diffcause {

/// In order of precedence.
std::vector<const Format*> filesystem_formats();

}  // namespace diffcause
