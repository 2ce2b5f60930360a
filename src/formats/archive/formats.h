#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format ar_format;
extern const Format tar_format;

}  // namespace diffcause
