#pragma once

// Reading and reworking a unified diff.

#include <string>
#include <string_view>
#include <vector>

namespace diffcause {

/// A run of removed lines and the added ones that follow it, without their signs but with their newlines.
/// A line that `\ No newline at end of file` follows has none.
struct ChangedBlock {
  std::vector<std::string_view> removed;
  std::vector<std::string_view> added;
};

std::vector<ChangedBlock> changed_blocks(std::string_view unified);

/// Whether the removed and the added lines are the same lines.
bool only_order_differs(const std::vector<ChangedBlock>& blocks);
/// Whether they are the same lines in the same places, but for trailing CR and LF.
bool only_line_endings_differ(const std::vector<ChangedBlock>& blocks);

/// The same diff with very long lines cut down to the parts that changed. Each cut says how many bytes it left out.
std::string shorten_long_lines(std::string_view unified);

}  // namespace diffcause
