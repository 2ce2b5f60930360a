#pragma once

// Gives the changed strings of two programs their readings.

#include <vector>

#include "compare/code/follow_string.h"
#include "compare/code/match_data.h"
#include "compare/scope.h"
#include "model/difference.h"

namespace diffcause {

/// For the nodes that show data which moved: their changes are placed by address.
void read_changed_strings(Sides<Binary*> binaries, const std::vector<ChangedPiece>& pieces,
                          std::vector<Difference>& nodes, Effort effort, const Deadline& deadline);

/// For programs in which nothing moved: the dumps of their data will know the uses of what differs. If their code is
/// equal and only letters of strings differ, one search mostly serves both.
void prepare_dumps(Sides<const Program*> programs, Sides<std::vector<View>*> views, bool only_letters_differ,
                   const Deadline& deadline);

}  // namespace diffcause
