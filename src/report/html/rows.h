#pragma once

// A unified diff, laid out side by side.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diffcause {

struct DiffRow {
  struct Line {
    std::string_view text;
    std::size_t number = 0;
    bool lacks_newline = false;
  };
  /// A `note`, such as the head of a hunk, has its text on the left.
  enum class Type { context, change, note };

  Type type = Type::change;
  std::optional<Line> left;
  std::optional<Line> right;
};

struct DiffRows {
  std::vector<DiffRow> first;
  std::size_t count = 0;  ///< of all rows
};

/// Keeps the first `most` rows, which point into `unified`.
DiffRows side_by_side(std::string_view unified, std::size_t most);

std::string row_html(const DiffRow& row, bool is_hex);

}  // namespace diffcause
