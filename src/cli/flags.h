#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cli/options.h"

namespace diffcause {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Flag {
  std::string_view name;
  std::string_view value;  ///< what --help calls its value; empty if it takes none, in brackets if it is optional
  std::string_view help;
  /// Throws UsageError if the value is no good.
  void (*apply)(Options&, const std::string& value);
};

/// The one table that parsing and --help are made from.
std::span<const Flag> all_flags();

}  // namespace diffcause
