#pragma once

// From the text of a file to the findings on its package. Everything throws BadInput if the text is not what it seems.

#include <optional>
#include <string>
#include <string_view>

#include "report/triage/triage.h"

namespace diffcause {

/// Reads what `--explain-json` wrote, or what `--explain` wrote before any report. Nothing if `text` is neither.
std::optional<Findings> findings_of_explanation(std::string_view text);

/// Explains a stored report, text or JSON.
Findings findings_of_report(std::string_view text);

/// Why a batch could not compare a pair. Nothing if `text` is no record of that.
std::optional<std::string> recorded_failure(std::string_view text);

}  // namespace diffcause
