#pragma once

#include <span>
#include <string>

#include "cli/options.h"

namespace diffcause {

/// Reads the arguments that follow the program's name. Throws UsageError.
Options parse_arguments(std::span<const std::string> arguments);

std::string help_text(std::string_view program);

}  // namespace diffcause
