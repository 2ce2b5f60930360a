#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace diffcause {

struct Row {
  std::size_t line = 0;
  std::vector<std::string> cells;  ///< without the empty ones at the end
};

/// Reads tab, comma or semicolon separated values, quoted as spreadsheets do. Lines may end in LF, CRLF or CR.
/// Empty rows and lines that start with `#` are left out. Throws BadInput if a quote is never closed.
std::vector<Row> read_table(std::string_view text);

}  // namespace diffcause
