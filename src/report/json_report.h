#pragma once

#include "io/output.h"
#include "model/difference.h"

namespace diffcause {

/// diffoscope's JSON, version 1, on one line.
void write_json_report(const Difference& root, Output& out);

}  // namespace diffcause
