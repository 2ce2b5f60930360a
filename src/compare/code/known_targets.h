#pragma once

// A program that is linked for a fixed address has no relocations to tell its pointers from numbers and text. A word is
// likely to be a pointer if something is known to start where it leads.

#include <cstdint>
#include <vector>

#include "compare/code/binary.h"

namespace diffcause {

bool starts_function(const Binary& binary, std::uint64_t address);
bool starts_string(const Binary& binary, std::uint64_t address);

/// Where functions, strings and named objects start, and the data that the scanned code refers to.
class KnownTargets {
 public:
  explicit KnownTargets(const Binary& binary, std::vector<std::uint64_t> further = {});

  [[nodiscard]] bool contains(std::uint64_t address) const;

 private:
  const Binary& binary_;
  std::vector<std::uint64_t> referred_to_;
};

}  // namespace diffcause
