#pragma once

#include <string>
#include <variant>

#include "explain/cause.h"

namespace diffcause {

/// What a rule makes of a change, or of one span in it.
struct Finding {
  std::variant<Cause, Consequence> what;
  bool harmless = true;
};

}  // namespace diffcause
