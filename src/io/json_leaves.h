#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diffcause {

/// A value of a JSON document that holds no other.
struct JsonLeaf {
  std::string path;   ///< a JSON pointer, such as `/layers/0/size`
  std::string value;  ///< a string without its quotes; a number, `true`, `false`, `null`, `{}` or `[]`
  bool is_string = false;
};

/// All the leaves, in order, those of repeated keys too. Nothing if `text` is not JSON, or a path is absurdly long.
std::optional<std::vector<JsonLeaf>> json_leaves(std::string_view text);

/// The key that one step of a JSON pointer stands for.
std::string json_key(std::string_view step);

}  // namespace diffcause
