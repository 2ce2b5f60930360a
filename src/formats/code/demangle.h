#pragma once

#include <string>
#include <string_view>

namespace diffcause {

/// A C++ or Rust symbol as it stands in the source. Any other stays as it is, and so does one that may be enormous.
std::string demangle(std::string_view symbol);

/// A name is repeated wherever it is referred to, so one of more than 4 KiB gives way to its start and its digest.
std::string abbreviated(std::string name);

}  // namespace diffcause
