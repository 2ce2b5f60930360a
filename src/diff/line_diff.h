#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "diff/edit.h"
#include "io/deadline.h"

namespace diffcause {

/// A run of removed lines and the added ones that take their place. Lines count from 0, and keep their newlines.
struct LineBlock {
  std::size_t first_removed = 0;
  std::size_t first_added = 0;
  std::span<const std::string_view> removed;
  std::span<const std::string_view> added;
};

/// The lines in which two texts differ. The texts must outlive it.
class LineDiff {
 public:
  LineDiff(std::string_view left, std::string_view right, std::size_t context, const Deadline& deadline);

  [[nodiscard]] std::vector<LineBlock> blocks() const;
  /// As `unified_diff` gives them.
  [[nodiscard]] std::string hunks() const;

 private:
  /// From `first_line_` on: those that changed, and their context.
  std::vector<std::string_view> left_lines_;
  std::vector<std::string_view> right_lines_;
  std::size_t first_line_ = 0;
  std::vector<Edit> edits_;
  std::size_t context_;
  bool note_missing_newline_;
};

/// The hunks that `diff -a -U CONTEXT` prints, without the two lines of file names; empty if the texts are equal.
/// `\ No newline at end of file` follows a last line only if one side ends in a newline and the other does not.
std::string unified_diff(std::string_view left, std::string_view right, std::size_t context,
                         const Deadline& deadline = {});

}  // namespace diffcause
