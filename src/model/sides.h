#pragma once

namespace diffcause {

/// One of something for each side.
template <typename T>
struct Sides {
  T left;
  T right;
};

}  // namespace diffcause
