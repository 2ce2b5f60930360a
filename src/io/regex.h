#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace diffcause {

/// A PCRE2 pattern over bytes. It is safe to share between threads.
class Regex {
 public:
  /// Throws std::invalid_argument if the pattern is malformed.
  explicit Regex(std::string_view pattern);

  /// The first match that is tried at `from` or later, but at `until` at the latest, as a part of `text`.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text, std::size_t from = 0,
                                                     std::size_t until = std::string_view::npos) const;
  [[nodiscard]] bool found_in(std::string_view text) const { return find(text).has_value(); }

 private:
  class Compiled;

  std::shared_ptr<Compiled> compiled_;
};

/// Where `part` starts in the `text` that it was cut from.
inline std::size_t position_in(std::string_view text, std::string_view part) { return part.begin() - text.begin(); }

}  // namespace diffcause
