#pragma once

#include <string>

namespace diffcause::dwarf {

/// Each appends the standard's name without its prefix, or else the number.
void append_tag(std::string& text, unsigned tag);
void append_attribute(std::string& text, unsigned attribute);
void append_operation(std::string& text, unsigned operation);

}  // namespace diffcause::dwarf
