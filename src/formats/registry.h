#pragma once

#include <span>

#include "formats/format.h"

namespace diffcause {

/// Every format, in order of precedence.
std::span<const Format* const> all_formats();

}  // namespace diffcause
