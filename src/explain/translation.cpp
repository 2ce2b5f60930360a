#include "explain/translation.h"

#include <algorithm>
#include <set>

#include "catalogue/catalogue.h"
#include "io/matches.h"

namespace diffcause {
namespace {

/// The language whose commonest words stand out, if one does.
std::optional<std::size_t> language_of(std::string_view text) {
  std::vector<std::size_t> counts;
  for (const Pattern& language : catalogue().words.languages)
    counts.push_back(all_matches(language.regex(), text).size());
  const auto best = std::ranges::max_element(counts);
  const bool stands_out =
      *best >= 2 && std::ranges::count_if(counts, [best](std::size_t count) { return 2 * count > *best; }) == 1;
  return stands_out ? std::optional<std::size_t>(best - counts.begin()) : std::nullopt;
}

/// What nobody translates: options, numbers, paths, addresses and commands.
std::set<std::string_view> literals_of(std::string_view text) {
  static const Regex literal(
      R"((?<![\w\\-])(?:\\?-){2}[a-z](?:\\?-|\w)+|(?<=\\f[BI])(?:\\-){2}(?:\\-|\w)+|\b\d+(?:\.\d+)*\b|https?://[\w.-]+)"
      R"(|(?<![\w/:.<])/\w[\w.-]*(?:/[\w.-]*\w)+|[\w.\\-]+@[\w-]+\.[\w.-]*\w|`[^`'\n]+`|(?m)^ *\$ .*)");
  const std::vector<std::string_view> all = all_matches(literal, text);
  std::set<std::string_view> distinct(all.begin(), all.end());
  // Translators add the address of their own team.
  std::erase_if(distinct, [](std::string_view address) { return address.find("translat") != std::string_view::npos; });
  return distinct;
}

bool is_prose(const Site& site) {
  return !site.reading.empty() &&
         std::ranges::all_of(site.reading, [](const Passage& p) { return p.use <= Use::prose; });
}

}  // namespace

bool is_translation(std::span<const Located> changes) {
  std::string left;
  std::string right;
  for (const Located& at : changes) {
    const Change& change = at.change();
    if (change.kind == Kind::significant_order) continue;
    if (change.kind != Kind::text || (change.left && !is_prose(change.sites.left)) ||
        (change.right && !is_prose(change.sites.right)))
      return false;
    left += change.left.value_or("");
    right += change.right.value_or("");
  }
  const std::optional<std::size_t> from = language_of(left);
  const std::optional<std::size_t> to = from ? language_of(right) : std::nullopt;
  return to && from != to && literals_of(left) == literals_of(right);
}

}  // namespace diffcause
