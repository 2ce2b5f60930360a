#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format info_format;
extern const Format text_format;

}  // namespace diffcause
