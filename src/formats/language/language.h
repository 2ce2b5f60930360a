#pragma once

// What a text file is written in. A lexer for each family of languages tells a comment from a statement, and finds the
// name that a value is bound to. None of them parses: where one is unsure, it takes the text for a statement.

#include <array>
#include <string_view>

#include "formats/format.h"
#include "formats/language/readings.h"

namespace diffcause {

/// How a comment or a string opens and closes. A comment that closes with a newline ends with its line.
struct Delimiters {
  std::string_view open;
  std::string_view close;
  bool has_escapes = false;
  bool spans_lines = false;
};

struct Syntax {
  /// An opening that starts with another comes before that one.
  std::array<Delimiters, 4> comments;
  std::array<Delimiters, 6> strings;
  bool has_characters = false;    ///< 'x' is a literal, and a lone ' is an operator
  bool has_patterns = false;      ///< /x/ is a literal where an operand can stand
  bool has_heredocs = false;      ///< <<END
  bool has_preprocessor = false;  ///< #define
  bool has_bindings = true;       ///< `=` gives a name a value, and does not compare
  bool nests_by_indent = false;   ///< of settings
};

struct Language {
  std::string_view id;
  void (*lex)(std::string_view text, const Syntax&, Readings&) = nullptr;
  const Syntax* syntax = nullptr;
  /// The use of whatever the lexer says nothing about.
  Use rest = Use::executed;
  /// Blanks separate the items of these three.
  std::string_view extensions;
  std::string_view names;
  std::string_view interpreters;
};

/// The names that lead to a file from the input that holds it. What that input is called, and where, must not matter.
std::string inner_path(const File& file);

/// By its content first, and then by its inner `path`.
const Language& language_of(std::string_view path, std::string_view text);

/// The id must be known.
const Language& language_named(std::string_view id);

/// The `View::read` of a text in a language.
decltype(View::read) read_as(const Language& language);

/// The reading of all of a short text, such as a script in a header.
Reading read_whole(const Language& language, std::string_view text);

// The lexers.
void lex_program(std::string_view text, const Syntax& syntax, Readings& out);
void lex_shell(std::string_view text, const Syntax& syntax, Readings& out);
void lex_settings(std::string_view text, const Syntax& syntax, Readings& out);
void lex_table(std::string_view text, const Syntax& syntax, Readings& out);
void lex_markup(std::string_view text, const Syntax& syntax, Readings& out);
void lex_document(std::string_view text, const Syntax& syntax, Readings& out);

}  // namespace diffcause
