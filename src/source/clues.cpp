#include "source/clues.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t most_places = 200;
constexpr std::size_t most_phrases = 16;
constexpr std::size_t most_outputs = 32;
constexpr std::size_t most_commands = 6;
constexpr std::size_t words_before = 20;
constexpr std::size_t most_words = 48;

std::vector<std::string_view> words_in(std::string_view text) {
  static const Regex word(R"([A-Za-z0-9\x80-\xff]+)");
  return all_matches(word, text);
}

/// The words of `text` around the place where `other` departs from it.
std::optional<Phrase> phrase_of(std::string_view text, std::string_view other) {
  const std::size_t parting = common_prefix_size(text, other);
  const auto end_of = [text](std::string_view word) { return position_in(text, word) + word.size(); };
  std::vector<std::string_view> words = words_in(text);
  if (words.size() < 2 || text == other) return std::nullopt;
  auto first_change =
      std::min<std::size_t>(std::ranges::upper_bound(words, parting, {}, end_of) - words.begin(), words.size() - 1);
  const std::size_t skipped = first_change - std::min(first_change, words_before);
  words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(skipped));
  words.resize(std::min(words.size(), most_words));
  first_change -= skipped;

  // Numbers and short words, such as the rest of a date, put no distance between a word and the value.
  const std::vector<std::string_view> others = words_in(other);
  std::vector<int> steps;
  std::vector<int> changes;
  std::vector<bool> is_changed;
  for (std::size_t i = 0; i < words.size(); ++i) {
    is_changed.push_back(std::ranges::find(others, words[i]) == others.end());
    steps.push_back((i > 0 ? steps.back() : 0) + (words[i].size() > 3 && is_letter(words[i].front()) ? 1 : 0));
    if (is_changed.back() || i == first_change) changes.push_back(steps.back());
  }
  const std::size_t start = skipped > 0 ? position_in(text, words.front()) : 0;
  Phrase phrase{std::string(text.substr(start, end_of(words.back()) + 4 - start))};
  for (std::size_t i = 0; i < words.size(); ++i) {
    int distance = most_words;
    for (const int change : changes) distance = std::min(distance, std::abs(change - steps[i]));
    const auto digits = static_cast<double>(std::ranges::count_if(words[i], is_digit));
    const double length = static_cast<double>(words[i].size()) + 1 - 0.7 * digits;
    phrase.words.push_back({position_in(text, words[i]) - start, end_of(words[i]) - start,
                            is_changed[i] ? 0 : length * std::pow(0.85, std::max(distance - 1, 0))});
  }
  return phrase;
}

/// The whole words in which two texts differ.
std::string_view changed_part(std::string_view text, std::string_view other) {
  std::size_t start = common_prefix_size(text, other);
  std::size_t end = text.size() - common_suffix_size(text.substr(start), other.substr(start));
  const auto is_inside = [](char c) { return c > ' ' && c != '"' && c != '\'' && c != '='; };
  while (start > 0 && is_inside(text[start - 1])) --start;
  while (end < text.size() && is_inside(text[end])) ++end;
  return text.substr(start, end - start);
}

void add_once(std::vector<std::string>& list, std::string_view item, std::size_t limit) {
  if (!item.empty() && list.size() < limit && std::ranges::find(list, item) == list.end()) list.emplace_back(item);
}

void add_names(const Path& path, Clues& clues) {
  static const Regex wrapper(R"(^(?:(?:data|control)\.tar(?:\.\w+)?|.*\.u?deb)$)");
  static const Regex compressed(R"(\.(?:gz|xz|bz2|zst)$)");
  std::string joined;
  for (const std::string_view title : path) {
    if (wrapper.found_in(title)) continue;
    joined.append(joined.empty() ? "" : "/").append(title.starts_with("./") ? title.substr(2) : title);
    const std::string_view name = base_name(title);
    add_once(clues.outputs, name, most_outputs);
    if (const auto suffix = compressed.find(name))
      add_once(clues.outputs, name.substr(0, name.size() - suffix->size()), most_outputs);
  }
  add_once(clues.paths, joined, most_places);
}

void add_citations(const Place& place, Clues& clues) {
  static const Regex numbered(R"((?:^|, )\K[\w./+-]+\.\w+:\d{1,8}$)");
  static const Regex recorded(R"((?<![\w./+-])(?:\.\.)?/[\w./+~-]+\.\w{1,5}\b)");
  if (const auto found = numbered.find(place.where)) {
    const std::size_t colon = found->rfind(':');
    clues.citations.push_back({std::string(found->substr(0, colon)), *parse_unsigned(found->substr(colon + 1))});
  } else if (const auto path = recorded.find(changed_part(place.left, place.right))) {
    clues.citations.push_back({std::string(*path)});
  }
}

/// Adds the first command that holds `value`, with that in the place of what changed.
void add_command(std::string_view log, std::string_view value, Clues& clues) {
  constexpr std::size_t shortest_value = 5;
  constexpr std::size_t reach = 200;
  const std::size_t at = value.size() < shortest_value ? std::string_view::npos : log.find(value);
  if (at == std::string_view::npos) return;
  std::string_view before = log.substr(0, at).substr(at - std::min(at, reach));
  before.remove_prefix(before.rfind('\n') + 1);
  std::string_view after = log.substr(at + value.size(), reach);
  after = after.substr(0, after.find('\n'));
  const auto line = [&](std::string_view middle) { return std::string(before).append(middle).append(after); };
  std::optional<Phrase> phrase = phrase_of(line(value), line(" "));
  if (!phrase) return;
  phrase->is_command = true;
  clues.phrases.push_back(*std::move(phrase));
}

}  // namespace

Clues clues_of(const DiagnosisReport& report, std::string_view input, std::string_view build_log) {
  static const Regex conversion("%s");
  Clues clues;
  std::set<std::string> seen;
  std::vector<std::string> in_commands;
  const std::size_t stride = report.places.size() / most_places + 1;
  for (std::size_t i = 0; i < report.places.size(); i += stride) {
    const Place& place = report.places[i];
    const Path path = place.path();
    add_names(path.empty() ? Path{std::string(input)} : path, clues);
    if (place.is_opaque) continue;
    add_citations(place, clues);
    if (clues.phrases.size() >= most_phrases || !seen.insert(place.left).second) continue;
    clues.values.insert(clues.values.end(), {place.left, place.right});
    if (auto phrase = phrase_of(place.left, place.right)) clues.phrases.push_back(*std::move(phrase));
    // A value that is a string of its own has its constant text in the format that prints it.
    if (auto phrase = phrase_of(place.printed_by.view(), replace_matches(conversion, place.printed_by.view(), "")))
      clues.phrases.push_back(*std::move(phrase));
    // The log may be that of either build. Nearly every command holds the build path.
    if (report.diagnosis->cause == Cause::build_path) continue;
    add_once(in_commands, changed_part(place.left, place.right), most_commands);
    add_once(in_commands, changed_part(place.right, place.left), most_commands);
  }
  for (const std::string& value : in_commands) add_command(build_log, value, clues);
  return clues;
}

}  // namespace diffcause
