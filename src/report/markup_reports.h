#pragma once

// Markdown and reStructuredText, laid out as diffoscope does, but with all that comes from the inputs quoted.

#include "io/output.h"
#include "model/difference.h"

namespace diffcause {

void write_markdown_report(const Difference& root, Output& out);
void write_restructured_text_report(const Difference& root, Output& out);

}  // namespace diffcause
