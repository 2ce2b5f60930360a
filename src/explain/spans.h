#pragma once

// Explains a changed string by walking both sides together. Wherever they part, some rule must recognise a span on
// each side, and after it they must agree again. So a date beside a changed constant leaves the constant.

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "explain/changes.h"
#include "explain/finding.h"
#include "io/regex.h"

namespace diffcause {

/// What is still to be explained of two strings. They agree before `at`, and not there.
struct Parting {
  std::string_view left;
  std::string_view right;
  std::size_t at = 0;
  /// The name of the field, and the text around the parting on the left: what says what the value is for.
  std::string context;
  /// The left value up to the parting, from no further back than the context.
  std::string_view lead;
  const ChangedFile& file;

  /// Whether a program will act on it. Such a value is noise only if its line says that it is about the build.
  [[nodiscard]] bool is_in_statement() const;
};

/// The two spellings of something that covers a parting. They start at the same place.
struct Spans {
  std::string_view left;
  std::string_view right;
};

struct SpanMatch {
  Finding finding;
  Spans spans;
};

using SpanRule = std::function<std::optional<SpanMatch>(const Parting&)>;

/// The parting of `left` and `right`, which are the ends of the two values of a fact.
Parting parting_of(const Change& fact, const ChangedFile& file, std::string_view left, std::string_view right,
                   std::size_t at);

/// Matches of `pattern` on both sides that cover the parting.
std::optional<Spans> spans_matching(const Regex& pattern, const Parting& parting);

/// These two texts, if they stand on the two sides and cover the parting.
std::optional<Spans> spans_reading(std::string_view left, std::string_view right, const Parting& parting);

/// The character that follows `span` in `text`, or precedes it; NUL at the edge.
char character_after(std::string_view text, std::string_view span);
char character_before(std::string_view text, std::string_view span);

/// Those that go by evidence from the package come first. Where a string names something to fetch, link or depend on,
/// only they apply: a date or a version there chooses what is used.
struct SpanRules {
  std::vector<SpanRule> by_evidence;
  std::vector<SpanRule> by_shape;
};

/// A finding for each span, and `content` if some part is left that no rule claims.
std::vector<Finding> explain_spans(const Change& fact, const ChangedFile& file, const SpanRules& rules);

}  // namespace diffcause
