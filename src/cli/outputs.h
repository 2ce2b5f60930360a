#pragma once

#include "cli/options.h"
#include "tree/difference.h"

namespace diffcause {

/// Writes each output that `options` name, or else the text report and the explanation to standard output.
/// For equal inputs only an explanation that was asked for is written.
void write_outputs(const Difference& root, const Explanation& explanation, const Options& options);

}  // namespace diffcause
