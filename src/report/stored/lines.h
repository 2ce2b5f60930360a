#pragma once

// Facts from the lines of the views that diffoscope's reports have most.

#include <vector>

#include "tree/difference.h"

namespace diffcause {

/// From a `file list` or a `zipinfo` listing. Empty if the lines are neither.
std::vector<Fact> listing_facts(std::string_view diff);

/// From the rows of `xxd` or `readelf --hex-dump`: each string whose bytes changed in place. Where rows have shifted,
/// the text does not tell a move from a change, and there are none.
std::vector<Fact> hex_facts(std::string_view diff);

/// Whether some instruction of a disassembly differs in more than its addresses.
std::vector<Fact> instruction_facts(std::string_view diff);

}  // namespace diffcause
