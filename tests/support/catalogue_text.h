#pragma once

#include <string_view>

namespace diffcause {

/// The files of the catalogue as they are written, with their examples, as one TOML document.
std::string_view catalogue_text();

}  // namespace diffcause
