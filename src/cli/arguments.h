#pragma once

#include <span>
#include <string>

#include "cli/options.h"

namespace diffcause {

/// Reads the arguments that follow the program's name. Throws UsageError.
Options parse_arguments(const std::string& program, std::span<const std::string> arguments);

}  // namespace diffcause
