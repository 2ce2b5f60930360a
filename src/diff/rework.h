#pragma once

// New diffs from finished ones.

#include <functional>
#include <string>
#include <string_view>

namespace diffcause {

/// The diff that the two texts would have, had each of their lines gone through `rewrite`.
std::string rewrite_lines(std::string_view unified, std::size_t context,
                          const std::function<std::string(std::string_view)>& rewrite);

/// Cuts each run of removed or added lines down to `most`, and a line that counts the rest.
std::string shorten_changed_runs(std::string_view unified, std::size_t most);

}  // namespace diffcause
