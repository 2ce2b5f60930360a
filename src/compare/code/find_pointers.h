#pragma once

#include "compare/code/binary.h"

namespace diffcause {

/// Fills in `binary.pointers`: its fixups outside code, and the entries of the jump tables that its code refers to.
void find_pointers(Binary& binary);

}  // namespace diffcause
