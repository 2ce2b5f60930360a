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
  /// A prefix that fits just one of diffoscope's flags means that one, whichever of ours it fits too.
  enum class Origin { diffoscope, own };

  std::string_view name;
  /// Empty if it takes no value; in brackets if it may be left out; choices have bars between them.
  std::string_view value;
  std::string_view help;
  /// Throws UsageError or std::invalid_argument if the value is no good.
  void (*apply)(Options&, const std::string& value);
  Origin origin = Origin::diffoscope;
};

struct FlagGroup {
  std::string_view title;
  std::span<const Flag> flags;
};

/// The one table that parsing, --help, the manual page and the completions are made from.
std::span<const FlagGroup> flag_groups();

}  // namespace diffcause
