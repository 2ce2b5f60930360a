#pragma once

#include "io/output.h"
#include "model/difference.h"

namespace diffcause {

struct TextStyle {
  bool colour = false;
  bool shorten_lines = true;
  std::size_t max_size = 0;  ///< in bytes; 0 for no limit
};

/// diffoscope's tree of `├──` lines.
void write_text_report(const Difference& root, TextStyle style, Output& out);

}  // namespace diffcause
