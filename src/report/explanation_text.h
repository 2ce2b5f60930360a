#pragma once

#include "explain/explanation.h"
#include "io/output.h"

namespace diffcause {

/// The explanation on one screen, however many files differ.
void write_explanation_text(const Explanation& explanation, bool colour, Output& out);

/// Such as `1 of 3 causes is not shown to be harmless.`
std::string unproven_sentence(const Explanation& explanation);

}  // namespace diffcause
