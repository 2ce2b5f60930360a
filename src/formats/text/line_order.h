#pragma once

#include <string_view>

namespace diffcause {

/// Whether the order of the lines of a text file means nothing to whatever reads it. `path` is as for `language_of`.
bool has_free_line_order(std::string_view path, std::string_view text);

}  // namespace diffcause
