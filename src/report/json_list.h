#pragma once

#include <string>
#include <vector>

#include "io/output.h"
#include "report/escape.h"

namespace diffcause {

/// Writes `[a, b]`, calling `write` for each item.
template <typename Item, typename Write>
void write_json_list(const std::vector<Item>& items, Output& out, Write write) {
  out << "[";
  for (const Item& item : items) {
    if (&item != &items.front()) out << ", ";
    write(item);
  }
  out << "]";
}

inline void write_json_strings(const std::vector<std::string>& strings, Output& out) {
  write_json_list(strings, out, [&out](const std::string& text) { out << json_string(text); });
}

}  // namespace diffcause
