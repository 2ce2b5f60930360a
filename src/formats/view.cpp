#include "formats/view.h"

namespace diffcause {

std::vector<Reading> View::readings(std::string_view whole, std::span<const Range> ranges) const {
  if (read && !ranges.empty()) return read(whole, ranges);
  return {ranges.size(), use == Use::unknown ? Reading() : used_as(use)};
}

}  // namespace diffcause
