#pragma once

#include <string>
#include <string_view>

#include "explain/explanation.h"

namespace diffcause {

/// Each cause with its standing, such as `real content, harmless timestamp`. Expects the verdict that those call for,
/// and a ground for whatever is harmless.
std::string standings_of(const Explanation& explanation);

/// Compares two texts as files of this name in two folders, and explains them. A line end is added to each.
Explanation explain_texts(std::string_view name, std::string_view left, std::string_view right);

}  // namespace diffcause
