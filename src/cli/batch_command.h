#pragma once

#include "cli/options.h"

namespace diffcause {

/// Runs --batch, shows its progress, and prints a summary.
ExitStatus batch_command(const Options& options);

}  // namespace diffcause
