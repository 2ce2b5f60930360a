#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format elf_format;

}  // namespace diffcause
