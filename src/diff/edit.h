#pragma once

#include "io/range.h"

namespace diffcause {

/// The items in `left` give way to those in `right`. A diff is a list of these, in order, with equal items between.
struct Edit {
  Range left;
  Range right;

  friend bool operator==(const Edit&, const Edit&) = default;
};

}  // namespace diffcause
