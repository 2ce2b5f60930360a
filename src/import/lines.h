#pragma once

// Changes from the lines of the views that diffoscope's reports have most.

#include <vector>

#include "model/difference.h"

namespace diffcause {

/// From any lines of text. Those of a file are read in its language, as far as the hunks show it.
std::vector<Change> text_changes(const Difference& node);

/// From a `file list` or a `zipinfo` listing. Empty if the lines are neither.
std::vector<Change> listing_changes(std::string_view diff);

/// From the rows of `xxd` or `readelf --hex-dump`: each string whose bytes changed in place. Where rows have shifted,
/// the text does not tell a move from a change, and there are none.
std::vector<Change> hex_changes(std::string_view diff);

/// Whether some instruction of a disassembly differs in more than its addresses.
std::vector<Change> instruction_changes(std::string_view diff);

}  // namespace diffcause
