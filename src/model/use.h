#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/thin_string.h"

// What a file does with a value. The shape of a value says why two builds differ; only its use says whether that can
// matter.

namespace diffcause {

/// In the order of growing concern, so that the graver of two is the greater.
enum class Use {
  comment,   ///< the language skips it
  prose,     ///< the text of a document, which only people read
  record,    ///< a note of how the file was made: a line of a log, __FILE__ in an assertion, a field specified as such
  debug,     ///< describes the code to a debugger
  log,       ///< a program only prints it
  unknown,   ///< nothing is known of the place
  data,      ///< a program or table holds it, and no use of it is understood
  tested,    ///< a program compares it with something, or parses it
  setting,   ///< it is bound to a name in a program or in its configuration
  executed,  ///< part of a statement, a command or a query
  loaded,    ///< decides which code or data is loaded, linked, fetched or depended on
  access,    ///< decides who may do what
};

/// In the order of Use.
inline constexpr auto use_names =
    std::to_array<std::string_view>({"comment", "prose", "record", "debug", "log", "unknown", "data", "tested",
                                     "setting", "executed", "loaded", "access"});

/// Whether no program acts on a value of this use, except to show it.
constexpr bool is_inert(Use use) { return use < Use::unknown; }

/// A stretch of a value that has one use.
struct Passage {
  std::size_t begin = 0;
  std::size_t end = std::string::npos;
  Use use = Use::unknown;
  /// The name that it is bound to: a variable, field or column. The names around that come first, each followed by a
  /// slash, as in `build/date`.
  ThinString key;
  /// What shows the use, as the end of a sentence: `the string is passed to strcmp in check_period`.
  ThinString witness;
};

/// The passages of a value, in order. Of whatever lies between them, nothing is known.
using Reading = std::vector<Passage>;

/// The reading of a value that has one use throughout.
inline Reading used_as(Use use, std::string key = {}, std::string witness = {}) {
  return {{.use = use, .key = std::move(key), .witness = std::move(witness)}};
}

}  // namespace diffcause
