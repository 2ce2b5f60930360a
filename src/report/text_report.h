#pragma once

#include "io/output.h"
#include "tree/difference.h"

namespace diffcause {

/// diffoscope's tree of `├──` lines.
void write_text_report(const Difference& root, bool colour, Output& out);

}  // namespace diffcause
