#pragma once

#include <variant>

#include "model/cause.h"

namespace diffcause {

/// What a rule makes of a change, or of one span in it.
struct Finding {
  std::variant<Cause, Consequence> what;
  bool harmless = true;

  [[nodiscard]] bool is(std::variant<Cause, Consequence> other) const { return what == other; }
  [[nodiscard]] bool is_cause() const { return std::holds_alternative<Cause>(what); }
};

constexpr Finding real(Cause cause) { return {cause, false}; }

}  // namespace diffcause
