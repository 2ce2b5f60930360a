#pragma once

// The order of the objects in a static library shows in a program that is linked with it in two ways: of two
// definitions of one symbol the linker takes the first, and constructors run in the order of their objects.

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

#include "formats/format.h"

namespace diffcause {

/// The members that the library's index names for each symbol, by their places.
using Definitions = std::map<std::string_view, std::vector<std::size_t>>;

std::vector<Rivals> link_rivals(const std::vector<Bytes>& objects, Definitions indexed);

}  // namespace diffcause
