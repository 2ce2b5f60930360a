#include "compare/illustrate.h"

#include <algorithm>

#include "diff/byte_diff.h"

namespace diffcause {

void illustrate(const Bytes& left, const Bytes& right, const Deadline& deadline, Difference& node) {
  constexpr std::size_t largest_image = 2 * mebibyte;
  constexpr std::size_t stretches = 128;
  const std::string& format = node.format;
  if (format == "png" || format == "jpeg" || format == "gif" || format == "ico") {
    if (std::max(left.size(), right.size()) <= largest_image)
      node.images = {std::string(left.view()), std::string(right.view())};
  } else if (left.size() >= stretches && (format.empty() || format == "elf" || format == "pe" || format == "macho")) {
    node.change_map.resize(stretches);
    const auto stretch_of = [&left](std::size_t offset) {
      return std::min(offset * stretches / left.size(), stretches - 1);
    };
    for (const Edit& edit : diff_bytes(left, right, deadline).edits) {
      const std::size_t last = stretch_of(edit.left.empty() ? edit.left.end : edit.left.end - 1);
      for (std::size_t i = stretch_of(edit.left.begin); i <= last; ++i) node.change_map[i] = true;
    }
  }
}

}  // namespace diffcause
