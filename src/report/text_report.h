#pragma once

#include "io/output.h"
#include "tree/difference.h"

namespace diffcause {

struct TextStyle {
  bool colour = false;
  bool shorten_lines = true;
};

/// diffoscope's tree of `├──` lines.
void write_text_report(const Difference& root, TextStyle style, Output& out);

}  // namespace diffcause
