#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format text_format;

}  // namespace diffcause
