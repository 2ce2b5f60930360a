#include "explain/rules/locale.h"

#include <algorithm>
#include <array>
#include <set>

#include "diff/hunks.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

/// Its digits with a point before the fraction, if it is a well-formed number where `decimal` marks that.
std::optional<std::string> value_with(std::string_view number, char decimal) {
  static const Regex pointed(R"(^(?:\d+|\d{1,3}(?:(?:[,']|\xc2\xa0|\xe2\x80[\xaf\x99])\d{3})+)(?:\.\d+)?$)");
  static const Regex with_comma(R"(^(?:\d+|\d{1,3}(?:(?:\.|\xc2\xa0|\xe2\x80\xaf)\d{3})+)(?:,\d+)?$)");
  if (!(decimal == '.' ? pointed : with_comma).found_in(number)) return std::nullopt;
  std::string value;
  for (const char c : number) {
    if (is_digit(c) || c == decimal) value += is_digit(c) ? c : '.';
  }
  return value;
}

bool have_one_value(const Spans& numbers) {
  for (const char left_mark : {'.', ','}) {
    const std::optional<std::string> value = value_with(numbers.left, left_mark);
    if (value && (value == value_with(numbers.right, '.') || value == value_with(numbers.right, ','))) return true;
  }
  return false;
}

/// The language whose commonest words stand out, if one does.
std::optional<std::size_t> language_of(std::string_view text) {
  static const std::vector<Regex> languages = [] {
    std::vector<Regex> patterns;
    for (const std::string_view words : {
             "the|and|of|to|is|for|with|this|not|or|on|by|from|are|show|print|usage|no|cannot|such",
             "der|die|das|und|nicht|mit|von|für|auf|ist|oder|bei|diese|werden|wird|anzeigen|aufruf",
             "le|les|des|et|est|pour|avec|pas|dans|une|du|sur|cette|afficher|utilisation",
             "el|los|las|del|y|para|con|una|por|esta|muestra|uso",
             "il|gli|della|di|che|per|non|questo|delle|mostra",
             "os|não|uma|em|dos|ao|são|exibe",
             "het|een|van|niet|voor|met|deze|tonen|gebruik",
             "och|att|inte|för|av|denna|visa|användning|eller|till|är|finns",
             "nie|się|na|jest|oraz|lub|składnia",
             "и|в|не|на|для|или|из|при",
         }) {
      patterns.emplace_back(R"((?i)(?<![\w\x80-\xff\\-])(?:)" + std::string(words) + R"()(?![\w\x80-\xff]))");
    }
    // Kana and Chinese characters have no spaces between words.
    patterns.emplace_back(R"((?:[\xe3-\xe9][\x80-\xbf]{2}){2})");
    return patterns;
  }();
  std::vector<std::size_t> counts;
  counts.reserve(languages.size());
  for (const Regex& language : languages) counts.push_back(all_matches(language, text).size());
  const auto best = std::ranges::max_element(counts);
  const bool stands_out =
      *best >= 2 && std::ranges::count_if(counts, [best](std::size_t count) { return 2 * count > *best; }) == 1;
  return stands_out ? std::optional<std::size_t>(best - counts.begin()) : std::nullopt;
}

}  // namespace

std::optional<SpanMatch> match_locale(const Parting& parting) {
  static const Regex number(R"((?<![\w.,])\d+(?:(?:[.,']|\xc2\xa0|\xe2\x80[\xaf\x99])\d+)*)");
  // Two kinds of separator, or two of a kind, can be read in one way only.
  static const Regex is_grouped(R"(^\d{1,3}\D+\d{3}\D+\d)");
  static const Regex has_unit(R"(^ ?(?:%|[kKMGT]i?B|[Bb]ytes|ms|seconds|lines|files|entries|items)\b)");
  static const Regex is_whole_unit(R"(^ ?(?:[Bb]ytes|lines|files|entries|items)\b)");
  static const Regex quote(R"((?:['`"]|\xe2\x80[\x98-\x9e]|\xc2[\xab\xbb](?:\xc2\xa0)?))");
  const bool for_people = parting.file.is_documentation();
  if (const std::optional<Spans> spans = spans_matching(number, parting); spans && have_one_value(*spans)) {
    const std::string_view unit = parting.left.substr(position_in(parting.left, spans->left) + spans->left.size(), 16);
    // `1.500` may be one and a half, unless it counts whole things.
    const bool may_be_a_fraction = spans->left.size() != spans->right.size() && !is_whole_unit.found_in(unit) &&
                                   value_with(spans->left, '.') != value_with(spans->right, '.') &&
                                   (parse_unsigned(spans->left) || parse_unsigned(spans->right));
    const bool is_for_display = !parting.is_in_statement() && !parting.file.is_compiled() &&
                                (is_grouped.found_in(spans->left) || is_grouped.found_in(spans->right));
    if (for_people || is_for_display || (has_unit.found_in(unit) && !may_be_a_fraction))
      return SpanMatch{{Cause::locale}, *spans};
  }
  const std::optional<Spans> quotes = for_people ? spans_matching(quote, parting) : std::nullopt;
  return quotes && quotes->left.size() + quotes->right.size() > 2 ? std::optional(SpanMatch{{Cause::locale}, *quotes})
                                                                  : std::nullopt;
}

bool is_translation(const Difference& node, const ChangedFile& file) {
  static const Regex option_or_number(
      R"((?<![\w\\-])(?:\\?-){2}[a-z](?:\\?-|\w)+|(?<=\\f[BI])(?:\\-){2}(?:\\-|\w)+|\b\d+(?:\.\d+)*\b)");
  // Nobody translates a path, an address or a command.
  static const Regex literal(
      R"((?<![\w/:.<])/\w[\w.-]*(?:/[\w.-]*\w)+|[\w.\\-]+@[\w-]+\.[\w.-]*\w|`[^`'\n]+`|(?m)^ *\$ .*)");
  static const Regex link(R"(https?://[\w.-]+)");
  // What a viewer runs, or reads from elsewhere.
  static const Regex active(R"((?im)^[.'] *(?:so|mso|sy|pso|pi|open|nx)\b|<script|<iframe|\bon\w+=|\| *(?:ba)?sh\b)");
  if (!file.is_documentation()) return false;
  std::string left;
  std::string right;
  for (const ChangedBlock& block : changed_blocks(node.diff)) {
    for (const std::string_view line : block.removed) left += line;
    for (const std::string_view line : block.added) right += line;
  }
  const auto distinct = [](const Regex& pattern, std::string_view text) {
    const std::vector<std::string_view> all = all_matches(pattern, text);
    return std::set<std::string_view>(all.begin(), all.end());
  };
  const std::optional<std::size_t> from = language_of(left);
  const std::optional<std::size_t> to = from ? language_of(right) : std::nullopt;
  if (!to || from == to || active.found_in(left) || active.found_in(right) ||
      distinct(option_or_number, left) != distinct(option_or_number, right))
    return false;
  // Translators add or drop the address of their own team.
  const auto links_of = [&](std::string_view text) {
    std::set<std::string_view> links = distinct(link, text);
    links.merge(distinct(literal, text));
    std::erase_if(links, [](std::string_view address) { return address.find("translat") != std::string_view::npos; });
    return links;
  };
  return links_of(left) == links_of(right);
}

}  // namespace diffcause
