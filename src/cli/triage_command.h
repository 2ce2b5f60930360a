#pragma once

#include "cli/options.h"

namespace diffcause {

/// Runs --triage, and writes each output that `options` name, or else the text to standard output.
ExitStatus triage_command(const Options& options);

}  // namespace diffcause
