#include "explain/spans.h"

#include <algorithm>

#include "io/text.h"

namespace diffcause {
namespace {

using namespace std::string_view_literals;

// How far a span, or the words that say what it is, can lie from the parting.
constexpr std::size_t reach = 160;
constexpr int most_unclaimed_spans = 8;

std::size_t before(std::size_t at) { return at - std::min(at, reach); }

std::optional<std::string_view> match_around(const Regex& pattern, std::string_view text, std::size_t at) {
  text = text.substr(0, at + reach);
  for (std::size_t from = before(at); from <= at;) {
    const std::optional<std::string_view> match = pattern.find(text, from);
    if (!match || position_in(text, *match) > at) break;
    from = position_in(text, *match) + std::max<std::size_t>(match->size(), 1);
    if (from >= at) return match;
  }
  return std::nullopt;
}

std::string_view after(std::string_view text, std::string_view span) {
  return text.substr(position_in(text, span) + span.size());
}

std::optional<SpanMatch> first_match(const std::vector<SpanRule>& rules, const Parting& parting) {
  std::optional<SpanMatch> match;
  for (auto rule = rules.begin(); !match && rule != rules.end(); ++rule) match = (*rule)(parting);
  return match;
}

bool is_reference(const Parting& parting, std::string_view text_before) {
  static const Regex in_address(R"(://[^\s"'<>()]*\z|^destination: )");
  static const Regex dependency(
      R"((?i)\b(depends|dependencies|recommends|suggests|requires?|conflicts|breaks|provides|api.?version)\b|nightly-|(?-i:\b(PART)?UUID=))");
  static const Regex manifest(
      R"((?i)^(go\.(mod|sum)|requirements.*\.txt|(Docker|Container)file|.*\.(gradle|lock)|package-lock\.json)$)");
  return in_address.found_in(text_before.substr(text_before.size() - std::min(text_before.size(), 8 * reach))) ||
         (!parting.file.is_documentation() && dependency.found_in(parting.context)) ||
         manifest.found_in(parting.file.name);
}

/// From the first blank at or after `at`.
std::string_view after_word(std::string_view text, std::size_t at) {
  return text.substr(std::min(text.find_first_of(" \t\n\0"sv, at + 1), text.size()));
}

}  // namespace

bool Parting::is_in_statement() const {
  static const Regex in_comment(R"(^\s*(#(?!\s*(define|include|if|!))|[;*%]|--|"""|=\w)|(^|\s)(//|#\s)|/\*(?!.*\*/))");
  static const Regex rpm_script(R"(^((PRE|POST)(IN|UN|TRANS)|TRIGGERSCRIPTS)\b)");
  return (file.is_instructions() || rpm_script.found_in(context)) && !in_comment.found_in(lead);
}

Parting parting_of(const Change& fact, const ChangedFile& file, std::string_view left, std::string_view right,
                   std::size_t at) {
  const std::string_view whole = *fact.left;
  const std::size_t place = position_in(whole, left) + at;
  const std::string_view around = whole.substr(before(place), 2 * reach);
  return {left, right, at, fact.name + " " + std::string(around), around.substr(0, place - before(place)), file};
}

std::optional<Spans> spans_matching(const Regex& pattern, const Parting& parting) {
  const auto left = match_around(pattern, parting.left, parting.at);
  const auto right = left ? match_around(pattern, parting.right, parting.at) : std::nullopt;
  if (!right || left == right || position_in(parting.left, *left) != position_in(parting.right, *right))
    return std::nullopt;
  return Spans{*left, *right};
}

std::optional<Spans> spans_reading(std::string_view left, std::string_view right, const Parting& parting) {
  // Where one text starts the other, the strings can agree for longer than the texts do.
  for (std::size_t start = parting.at - std::min(parting.at, std::max(left.size(), right.size())); start <= parting.at;
       ++start) {
    if (parting.left.substr(start).starts_with(left) && parting.right.substr(start).starts_with(right)) {
      return Spans{parting.left.substr(start, left.size()), parting.right.substr(start, right.size())};
    }
  }
  return std::nullopt;
}

char character_after(std::string_view text, std::string_view span) {
  return after(text, span).empty() ? '\0' : after(text, span).front();
}

char character_before(std::string_view text, std::string_view span) {
  return position_in(text, span) == 0 ? '\0' : text[position_in(text, span) - 1];
}

std::vector<Finding> explain_spans(const Change& fact, const ChangedFile& file, const SpanRules& rules) {
  std::vector<Finding> findings;
  const std::string_view whole = *fact.left;
  std::string_view left = whole;
  std::string_view right = *fact.right;
  for (int unclaimed = 0; left != right && unclaimed < most_unclaimed_spans;) {
    // In a binary, a string that grows takes the place of the zeros after it.
    if (!findings.empty() && trim_end(left, "\0"sv) == trim_end(right, "\0"sv)) break;
    const std::size_t at = common_prefix_size(left, right);
    const Parting parting = parting_of(fact, file, left, right, at);
    std::optional<SpanMatch> match = first_match(rules.by_evidence, parting);
    if (!match && !is_reference(parting, whole.substr(0, position_in(whole, left) + at)))
      match = first_match(rules.by_shape, parting);
    findings.push_back(match ? match->finding : real(Cause::content));
    left = match ? after(left, match->spans.left) : after_word(left, parting.at);
    right = match ? after(right, match->spans.right) : after_word(right, parting.at);
    unclaimed += match ? 0 : 1;
  }
  return findings;
}

}  // namespace diffcause
