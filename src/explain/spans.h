#pragma once

// Explains a changed string by walking both sides together. Wherever they part, some rule must recognise a span on
// each side, and after it they must agree again. So a date beside a changed constant leaves the constant.

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "explain/finding.h"

namespace diffcause {

/// Two strings that agree before `at`, and not there.
struct Parting {
  std::string_view left;
  std::string_view right;
  std::size_t at = 0;
};

/// Where a span that covers the parting ends on each side.
struct SpanMatch {
  Finding finding;
  std::size_t left_end = 0;
  std::size_t right_end = 0;
};

using SpanRule = std::function<std::optional<SpanMatch>(const Parting&)>;

/// The last finding is `content` if some part is left that no rule claims.
std::vector<Finding> explain_spans(std::string_view left, std::string_view right, std::span<const SpanRule> rules);

}  // namespace diffcause
