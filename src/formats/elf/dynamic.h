#pragma once

#include <optional>
#include <vector>

#include "formats/elf/image.h"

namespace diffcause::elf {

struct DynamicEntry {
  std::uint64_t tag = 0;
  std::uint64_t value = 0;
};

/// What the dynamic linker is told: the libraries to load, and where to find the other tables.
struct Dynamic {
  std::uint64_t offset = 0;
  Bytes bytes;  ///< up to and including DT_NULL
  std::vector<DynamicEntry> entries;
  StringTable strings;

  [[nodiscard]] std::optional<std::uint64_t> value_of(std::uint64_t tag) const;
};

/// From the section, or else from the segment. It has no entries if the file has neither.
Dynamic read_dynamic(const Image& image);

}  // namespace diffcause::elf
