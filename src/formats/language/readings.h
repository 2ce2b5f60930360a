#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/range.h"
#include "model/use.h"

namespace diffcause {

/// Collects what a lexer finds in the few ranges of a text that changed. Every piece is a part of that text.
class Readings {
 public:
  /// The ranges are in order, and do not overlap.
  Readings(std::string_view whole, std::span<const Range> ranges) : whole_(whole), ranges_(ranges) {}

  [[nodiscard]] bool wants(std::string_view piece) const;
  /// Whether all the ranges lie before it, so that a lexer can stop.
  [[nodiscard]] bool is_past(std::string_view piece) const;
  /// Pieces may come in any order, but must not overlap. Those that are not wanted are dropped.
  void add(std::string_view piece, Use use, std::string key = {}, std::string witness = {});
  /// The same for a comment, unless some tool takes it for a directive, or the script itself reads it.
  void add_comment(std::string_view piece);

  /// The witness for a value that is bound to `name`, and that the text acts on at `mention`.
  [[nodiscard]] std::string used_at(std::string_view name, std::string_view mention) const;

  /// The reading of each range. What no piece covers has the use `rest`.
  [[nodiscard]] std::vector<Reading> finish(Use rest);

 private:
  bool reads_itself();

  std::string_view whole_;
  std::span<const Range> ranges_;
  std::vector<Passage> passages_;
  std::optional<bool> reads_itself_;
};

/// Searching a text for a name takes a pass over it. Further names in one text count as acted on.
constexpr std::size_t most_followed_names = 256;

/// Where `text` expands a variable, as in `$name`, `${name}`, `$(name)`, `%(name)s` or `{name}`.
std::vector<std::string_view> expansions_of(std::string_view name, std::string_view text);

/// Takes the first line off `text`, and returns it without its line end.
std::string_view take_line(std::string_view& text);

/// From the start of `first` to the end of `last`, which are parts of one text.
inline std::string_view spanning(std::string_view first, std::string_view last) { return {first.begin(), last.end()}; }

constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// Whether `word` is one of `words`, which blanks separate.
bool is_one_of(std::string_view word, std::string_view words);

}  // namespace diffcause
