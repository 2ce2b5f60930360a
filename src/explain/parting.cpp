#include "explain/parting.h"

#include <algorithm>

#include "io/text.h"

namespace diffcause {
namespace {

/// The matches that touch `at`, and start at most `shared` bytes before it.
std::vector<std::string_view> matches_at(const Regex& pattern, std::string_view text, std::size_t at,
                                         std::size_t shared, std::size_t reach) {
  // A pattern must see what follows a match, to know that the value ends there.
  constexpr std::size_t lookahead = 32;
  const std::string_view window = text.substr(0, at + reach + lookahead);
  std::vector<std::string_view> matches;
  for (std::size_t from = at - std::min(at, reach); from <= at;) {
    const std::optional<std::string_view> match = pattern.find(window, from, at);
    if (!match) break;
    const std::size_t begin = position_in(window, *match);
    const std::size_t end = begin + match->size();
    if (begin > at || end > at + reach) break;
    const bool is_taken = begin + shared < at;
    if (end >= at && !is_taken) matches.push_back(*match);
    from = std::max(end >= at && is_taken ? at - shared : end, from + 1);
  }
  return matches;
}

}  // namespace

Parting Parting::after(const Spans& texts, Sides<std::size_t> from) {
  const std::size_t shared = common_prefix_size(texts.left.substr(from.left), texts.right.substr(from.right));
  return {texts, {from.left + shared, from.right + shared}, shared};
}

std::optional<Spans> Parting::matching(const Regex& pattern, std::size_t reach) const {
  const std::vector<std::string_view> lefts = matches_at(pattern, texts.left, at.left, shared, reach);
  if (lefts.empty()) return std::nullopt;
  for (const std::string_view right : matches_at(pattern, texts.right, at.right, shared, reach)) {
    for (const std::string_view left : lefts) {
      if (at.left - position_in(texts.left, left) == at.right - position_in(texts.right, right) && left != right)
        return Spans{left, right};
    }
  }
  return std::nullopt;
}

std::optional<Spans> Parting::reading(const Spans& values) const {
  const std::size_t nearest = common_prefix_size(values.left, values.right);
  // If one value starts with the other, the texts can go on alike for the rest of the longer.
  const bool one_extends = nearest == std::min(values.left.size(), values.right.size());
  const std::size_t furthest = one_extends ? std::max(values.left.size(), values.right.size()) : nearest;
  for (std::size_t back = nearest; back <= std::min(furthest, shared); ++back) {
    const Spans spans{texts.left.substr(at.left - back, values.left.size()),
                      texts.right.substr(at.right - back, values.right.size())};
    if (spans.left == values.left && spans.right == values.right) return spans;
  }
  return std::nullopt;
}

Sides<std::size_t> Parting::ends_of(const Spans& spans) const {
  return {position_in(texts.left, spans.left) + spans.left.size(),
          position_in(texts.right, spans.right) + spans.right.size()};
}

std::string_view text_before(std::string_view text, std::string_view span) {
  return text.substr(0, position_in(text, span));
}

std::string_view text_after(std::string_view text, std::string_view span) {
  return text.substr(position_in(text, span) + span.size());
}

}  // namespace diffcause
