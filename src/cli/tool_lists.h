#pragma once

// What packagers ask about external programs, in diffoscope's layout.

#include <string>

#include "cli/options.h"

namespace diffcause {

std::string tool_list(const Options::ToolList& request);
std::string debian_substvars();

}  // namespace diffcause
