#pragma once

// The files of data/, as tables that the build makes with to_source.cpp. The program reads the catalogue on every run,
// and to parse it, even as JSON, would take a tenth of the time that a small package does. The tables hold offsets and
// no pointers, so the loader has nothing to do for them either.

#include <cstdint>
#include <span>
#include <string_view>

namespace diffcause::document {

/// A value of TOML. A number or a truth value is kept as its text.
struct Node {
  std::uint32_t key_begin = 0;  ///< in `all_text()`, where its text follows its key
  std::uint32_t text_begin = 0;
  std::uint32_t text_end = 0;
  std::uint32_t first_item = 0;  ///< of a table or an array, in `all_nodes()`
  std::uint32_t item_count = 0;
};

/// The first is the root.
std::span<const Node> all_nodes();
std::string_view all_text();

}  // namespace diffcause::document
