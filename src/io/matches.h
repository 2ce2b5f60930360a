#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/regex.h"

namespace diffcause {

/// The matches from left to right, as parts of `text`. They do not overlap.
std::vector<std::string_view> all_matches(const Regex& pattern, std::string_view text);

/// `text` with `replacement`, taken literally, in place of each match.
std::string replace_matches(const Regex& pattern, std::string_view text, std::string_view replacement);

}  // namespace diffcause
