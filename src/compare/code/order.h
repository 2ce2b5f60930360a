#pragma once

// What stands in another order on the two sides. One pair is named as the example, since the cause is the same for all.

#include <optional>
#include <vector>

#include "compare/code/correspondence.h"
#include "model/change.h"

namespace diffcause {

/// Two functions that stand the other way round on the right, if there are any.
std::optional<Change> order_of_functions(const Binary& left);

/// Two such pieces of data for each section that has any. If the order is doubtful, the change has an objection.
std::vector<Change> order_of_data(const Correspondence& places);

}  // namespace diffcause
