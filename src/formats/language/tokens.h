#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/language/language.h"

namespace diffcause::language {

struct Token {
  /// An `end` is a comma, a semicolon, or a line break after which the statement does not go on.
  enum class Type : std::uint8_t { word, literal, symbol, open, close, end };
  static constexpr std::uint32_t none = UINT32_MAX;

  std::string_view text;
  Type type = Type::word;
  std::uint32_t parent = none;   ///< the opening bracket around it
  std::uint32_t partner = none;  ///< of a bracket
};

/// Cuts a program into tokens. Its comments go to `out` instead.
std::vector<Token> tokens_of(std::string_view text, const Syntax& syntax, Readings& out);

}  // namespace diffcause::language
