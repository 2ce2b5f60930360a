#pragma once

#include <string>
#include <string_view>

namespace diffcause {

/// Two lines as HTML, with what changed in `<del>` and `<ins>`.
struct MarkedLines {
  std::string left;
  std::string right;
};

/// Lines that have little in common get no marks.
MarkedLines mark_words(std::string_view left, std::string_view right);
/// For rows of a hex dump, whose columns are held against each other.
MarkedLines mark_columns(std::string_view left, std::string_view right);

}  // namespace diffcause
