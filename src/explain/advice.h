#pragma once

#include <string>

#include "explain/changes.h"

namespace diffcause {

/// What to do about a cause, for the first file that it was found in. Empty if there is nothing to advise.
std::string advice_for(Cause cause, const ChangedFile& file, const Change& fact);

}  // namespace diffcause
