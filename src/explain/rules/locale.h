#pragma once

// The same thing, written for another locale. No rule can check a translation, so these hold only for documentation.

#include "explain/spans.h"

namespace diffcause {

/// A number with other separators, or another style of quotation mark.
std::optional<SpanMatch> match_locale(const Parting& parting);

/// Whether the changed lines of `node` are in two languages, and have the same options, numbers and links.
bool is_translation(const Difference& node, const ChangedFile& file);

}  // namespace diffcause
