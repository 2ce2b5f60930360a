#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "catalogue/pattern.h"
#include "model/cause.h"

namespace diffcause {

/// How a kind of value looks, such as a date or a UUID. A shape names a cause, and never shows that it is harmless.
/// data/shapes.toml describes the fields.
struct Shape {
  enum class Check { none, one_moment, replaced_folder, drawn, unrelated, one_number, same_items };
  enum class Needs { nothing, inert, name };

  std::string id;
  Cause cause = Cause::content;
  Cause subject = Cause::content;
  Pattern pattern;
  std::optional<Pattern> unless;
  Check check = Check::none;
  Needs needs = Needs::nothing;
  bool matters = false;
  std::size_t reach = 0;
};

}  // namespace diffcause
