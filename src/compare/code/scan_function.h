#pragma once

#include <string_view>

#include "compare/code/binary.h"

namespace diffcause {

/// Finds its instructions and references. An open-ended function loses the padding at its end, which may be all of it.
void scan_function(const Binary& binary, Function& function);

bool is_padding(const Program& program, std::string_view instruction);

}  // namespace diffcause
