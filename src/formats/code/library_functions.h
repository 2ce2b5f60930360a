#pragma once

// What well-known functions do with the strings that they are given, as their manuals say.

#include <cstddef>
#include <string_view>

#include "model/use.h"

namespace diffcause {

struct LibraryFunction {
  enum class Action {
    other,       ///< `use` says all
    prints,      ///< to the program's output, or to a stream that is one of its arguments
    returns,     ///< gives the string back, or its translation
    only_reads,  ///< measures it, and keeps nothing
  };
  static constexpr std::size_t any_number = 64;

  Use use = Use::data;
  Action action = Action::other;
  /// Registers beyond this many arguments hold only what was left in them.
  std::size_t arguments = any_number;
  bool takes_va_list = false;
};

/// Null for any other symbol. A version, the underscores of a platform and the `_chk` of a checked variant are ignored.
const LibraryFunction* find_library_function(std::string_view symbol);

/// Whether it is `exit`, `abort` or the like.
bool never_returns(std::string_view symbol);

}  // namespace diffcause
