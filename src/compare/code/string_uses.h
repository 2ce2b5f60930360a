#pragma once

// A string in a compiled program is known by who uses it. This finds the code and the pointers that refer to some
// strings, or into them. Of several uses the gravest holds, from the place that it refers to up to the string's end.

#include <map>
#include <set>
#include <vector>

#include "compare/code/follow_string.h"
#include "io/deadline.h"
#include "io/range.h"

namespace diffcause {

class StringUses {
 public:
  /// Finds the uses of what lies at these ranges of addresses. It scans those functions of `binary` that it needs.
  /// The ranges that start at one of `sized` are whole strings, by a length that the program has.
  StringUses(Binary& binary, const std::vector<Range>& ranges, const std::set<std::uint64_t>& sized, Effort effort,
             const Deadline& deadline);

  /// Counts from the start of the range.
  [[nodiscard]] Reading reading(Range range) const;

  /// Whether the uses that were found in `program` are also those in `twin`, which differs only in letters of strings.
  [[nodiscard]] bool hold_for(const Program& program, const Program& twin) const;

 private:
  struct Stretch {
    std::uint64_t end = 0;
    Usage usage;
  };

  std::map<std::uint64_t, Stretch> stretches_;
  std::vector<Range> texts_;  ///< the strings, and the parts of them that something refers to
};

}  // namespace diffcause
