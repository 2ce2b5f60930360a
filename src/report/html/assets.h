#pragma once

// The build defines these from report.css and report.js: see cmake/Embed.cmake.

#include <string_view>

namespace diffcause {

std::string_view html_style();
std::string_view html_script();

}  // namespace diffcause
