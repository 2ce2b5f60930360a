#include "io/matches.h"

namespace diffcause {
namespace {

void for_each_match(const Regex& pattern, std::string_view text, const auto& visit) {
  for (std::size_t from = 0; from <= text.size();) {
    const std::optional<std::string_view> match = pattern.find(text, from);
    if (!match) return;
    visit(*match);
    // An empty match would be found again in the same place.
    from = position_in(text, *match) + (match->empty() ? 1 : match->size());
  }
}

}  // namespace

std::vector<std::string_view> all_matches(const Regex& pattern, std::string_view text) {
  std::vector<std::string_view> matches;
  for_each_match(pattern, text, [&](std::string_view match) { matches.push_back(match); });
  return matches;
}

std::string replace_matches(const Regex& pattern, std::string_view text, std::string_view replacement) {
  std::string result;
  std::size_t done = 0;
  for_each_match(pattern, text, [&](std::string_view match) {
    result.append(text.substr(done, position_in(text, match) - done)).append(replacement);
    done = position_in(text, match) + match.size();
  });
  result.append(text.substr(done));
  return result;
}

}  // namespace diffcause
