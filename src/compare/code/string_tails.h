#pragma once

// A linker stores a string that ends another as the tail of that one, so a tail is no object of its own. Looks alone do
// not tell a tail: many floating-point numbers start with a NUL and end like text, and so each would be the empty tail
// of the one before it. A true tail lies in a string that is used itself, or that is too long to be a number.

#include <cstdint>
#include <map>
#include <vector>

#include "compare/code/binary.h"

namespace diffcause {

class StringTails {
 public:
  /// Goes by the functions that have been scanned, and the pointers that have been found.
  explicit StringTails(const Binary& binary);

  [[nodiscard]] bool contains(std::uint64_t address) const;

 private:
  void note_use(std::uint64_t address);

  const Binary& binary_;
  std::map<const LoadedSection*, std::vector<bool>> is_used_;  ///< for each byte of read-only data
};

}  // namespace diffcause
