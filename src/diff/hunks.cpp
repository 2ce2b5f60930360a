#include "diff/hunks.h"

#include <algorithm>

#include "io/text.h"

namespace diffcause {

std::vector<ChangedBlock> changed_blocks(std::string_view unified) {
  std::vector<ChangedBlock> blocks;
  char previous_sign = ' ';
  for (const std::string_view line : split_lines(unified)) {
    const char sign = line.front();
    const bool in_block = previous_sign == '-' || previous_sign == '+';
    if (sign == '\\') {
      if (!in_block) continue;
      std::string_view& last = (previous_sign == '-' ? blocks.back().removed : blocks.back().added).back();
      if (last.ends_with('\n')) last.remove_suffix(1);
      continue;
    }
    if (sign == '-' || sign == '+') {
      if (!in_block || (sign == '-' && previous_sign == '+')) blocks.emplace_back();
      (sign == '-' ? blocks.back().removed : blocks.back().added).push_back(line.substr(1));
    }
    previous_sign = sign;
  }
  return blocks;
}

bool only_order_differs(const std::vector<ChangedBlock>& blocks) {
  std::vector<std::string_view> removed;
  std::vector<std::string_view> added;
  for (const ChangedBlock& block : blocks) {
    removed.insert(removed.end(), block.removed.begin(), block.removed.end());
    added.insert(added.end(), block.added.begin(), block.added.end());
  }
  if (removed.empty() || removed.size() != added.size()) return false;
  std::ranges::sort(removed);
  std::ranges::sort(added);
  return removed == added;
}

bool only_line_endings_differ(const std::vector<ChangedBlock>& blocks) {
  const auto content = [](std::string_view line) { return trim_end(line, "\r\n"); };
  return !blocks.empty() && std::ranges::all_of(blocks, [&](const ChangedBlock& block) {
    return std::ranges::equal(block.removed, block.added, {}, content, content);
  });
}

}  // namespace diffcause
