#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "explain/checks.h"
#include "io/regex.h"

namespace diffcause {

/// A place at which two texts start to differ. The spans that it finds start equally far before it on both sides.
struct Parting {
  Spans texts;
  Sides<std::size_t> at;
  std::size_t shared = 0;  ///< how many equal bytes lie before it that no earlier span has taken

  /// The first parting that follows these two positions.
  static Parting after(const Spans& texts, Sides<std::size_t> from);

  [[nodiscard]] bool is_at_end() const { return at.left == texts.left.size() && at.right == texts.right.size(); }

  /// The differing spans around it that match `pattern` on both sides, if they lie within `reach` bytes.
  [[nodiscard]] std::optional<Spans> matching(const Regex& pattern, std::size_t reach) const;
  /// The spans around it that are equal to `values`.
  [[nodiscard]] std::optional<Spans> reading(const Spans& values) const;

  [[nodiscard]] Sides<std::size_t> ends_of(const Spans& spans) const;
};

/// What precedes and follows `span` in the `text` that it was cut from.
std::string_view text_before(std::string_view text, std::string_view span);
std::string_view text_after(std::string_view text, std::string_view span);

}  // namespace diffcause
