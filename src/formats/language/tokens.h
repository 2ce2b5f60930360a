#pragma once

#include <cstdint>
#include <memory>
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
class Tokens {
 public:
  /// It reads only as far as the end of the outermost statement that holds the last change.
  Tokens(std::string_view text, const Syntax& syntax, Readings& out);
  ~Tokens();

  /// Tells whether there was any text left.
  bool read_next_statement();
  [[nodiscard]] const std::vector<Token>& so_far() const;

 private:
  class Tokenizer;

  std::unique_ptr<Tokenizer> tokenizer_;
};

}  // namespace diffcause::language
