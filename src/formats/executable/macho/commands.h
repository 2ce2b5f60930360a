#pragma once

#include "formats/executable/macho/image.h"
#include "formats/format.h"

namespace diffcause::executable::macho {

/// Adds the views of the header, of the load commands, and of the tables that they point to, except the symbols.
void describe_commands(const Image& image, Description& out);

}  // namespace diffcause::executable::macho
