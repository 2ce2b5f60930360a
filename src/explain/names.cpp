#include "explain/names.h"

#include <algorithm>

#include "catalogue/catalogue.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_name = 120;

/// Cuts `builddate` into words, if all of it is known.
bool split_glued(std::string_view word, std::vector<std::string>& words) {
  constexpr std::size_t shortest_part = 2;
  constexpr std::size_t longest_word = 24;
  const Words& known = catalogue().words.all;
  if (word.size() > longest_word) return false;
  for (std::size_t size = word.size(); size >= shortest_part; --size) {
    if (!known.contains(word.substr(0, size))) continue;
    words.emplace_back(word.substr(0, size));
    if (size == word.size() || split_glued(word.substr(size), words)) return true;
    words.pop_back();
  }
  return false;
}

std::vector<std::string> words_of(std::string_view name) {
  static const Regex letters(R"([A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\x80-\xff]+)");
  const auto& compounds = catalogue().words.compounds;
  std::vector<std::string> words;
  for (const std::string_view spelled : all_matches(letters, name)) {
    std::string word = lower_case(spelled);
    if (const auto compound = compounds.find(word); compound != compounds.end()) {
      words.insert(words.end(), compound->second.begin(), compound->second.end());
    } else if (!split_glued(word, words)) {
      words.push_back(std::move(word));
    }
  }
  return words;
}

/// What the words of one name say about one subject.
struct Meaning {
  bool done = false;
  bool build = false;
  bool noun = false;
  bool preposition = false;
  bool hint = false;
  bool qualified = false;
  bool unknown_first = false;
  bool unknown_later = false;
};

Meaning meaning_of(std::string_view name, const Subject& subject, const Words& own_words) {
  const Vocabulary& known = catalogue().words;
  Meaning meaning;
  bool is_first = true;
  for (const std::string& word : words_of(name)) {
    if (known.done.contains(word)) {
      meaning.done = true;
    } else if (known.build.contains(word)) {
      meaning.build = true;
    } else if (subject.nouns.contains(word)) {
      meaning.noun = true;
    } else if (subject.prepositions.contains(word)) {
      meaning.preposition = true;
    } else if (subject.hints.contains(word)) {
      meaning.hint = true;
    } else if (known.qualifiers.contains(word)) {
      meaning.qualified = true;
    } else if (!known.fillers.contains(word) && (known.all.contains(word) || !own_words.contains(word))) {
      (is_first && !known.all.contains(word) ? meaning.unknown_first : meaning.unknown_later) = true;
    }
    is_first = false;
  }
  return meaning;
}

}  // namespace

Names::Names(std::string_view path, bool is_made_by_build) {
  static const Regex configures(R"((?:^|/)etc/|\.(?:conf|service)$)");
  static const Regex describes_build(
      R"((?i)(?:build|pkg)[-_.]?(?:info|meta|stamp|record)[^/]*$|(?:^|/)git\.properties$)");
  static const Regex made_by_build(
      R"((?i)\.h(?:pp|h)?$|(?:^|/)_*(?:\w+[-_])?version_*(?:\.\w+)?$|(?:^|/)_+build\w*\.\w+$)");
  if (configures.found_in(path)) {
    purpose_ = Purpose::configures;
  } else if (describes_build.found_in(path)) {
    purpose_ = Purpose::describes_build;
  } else if (is_made_by_build || made_by_build.found_in(path)) {
    purpose_ = Purpose::made_by_build;
  }
  for (std::string& word : words_of(path)) own_words_.insert(std::move(word));
}

Tie Names::tie(Cause subject, const Surroundings& around) const {
  const auto& subjects = catalogue().words.subjects;
  const auto found = subjects.find(subject);
  if (found == subjects.end()) return Tie::none;
  if (const std::optional<Tie> tie = tie_of_text(found->second, around)) return *tie;
  if (around.key.find('%') != std::string_view::npos) return tie_of_format(found->second, around.key);
  return tie_of_key(found->second, around.key, around.use);
}

/// A banner or a label beside the value says more than the name of the whole string.
std::optional<Tie> Names::tie_of_text(const Subject& subject, const Surroundings& around) const {
  static const Regex label(R"((?<![\w.-])(?:[A-Za-z_][\w.-]* ){0,7}[A-Za-z_][\w.-]*(?=["']? *(?::|=>?)\s*["']?\z))");
  const auto fits = [&around](const Banner& banner) {
    return banner.before.found_in(around.before) && (!banner.after || banner.after->found_in(around.after));
  };
  // A setting that holds a comment is a pattern or a template for some other text.
  static const Regex quotes_comment(R"(<!--|/\*|^\s*(?:#|//) )");
  if (std::ranges::any_of(subject.banners, fits))
    return around.use == Use::setting && quotes_comment.found_in(around.before) ? Tie::suggested : Tie::named;
  const std::optional<std::string_view> name = label.find(around.before);
  return name ? std::optional(tie_of_name(subject, *name, around.use)) : std::nullopt;
}

/// The value is printed through a format, but it is not known through which of its conversions.
Tie Names::tie_of_format(const Subject& subject, std::string_view format) const {
  static const Regex conversion(R"(%[-+ #\d.]*l{0,2}[sdu])");
  bool fits_one = false;
  for (const std::string_view hole : all_matches(conversion, format)) {
    const std::size_t at = position_in(format, hole);
    const std::size_t line = format.substr(0, at).rfind('\n') + 1;
    const Surroundings around{Use::log, {}, format.substr(line, at - line), format.substr(at + hole.size())};
    const auto is_named = [&](const auto& other) { return tie_of_text(other.second, around) == Tie::named; };
    if (subject.selects && std::ranges::none_of(catalogue().words.subjects, is_named)) return Tie::none;
    fits_one = fits_one || tie_of_text(subject, around) == Tie::named;
  }
  return fits_one ? Tie::named : Tie::none;
}

Tie Names::tie_of_key(const Subject& subject, std::string_view key, Use use) const {
  const std::string_view inner = base_name(key);
  const std::string_view outer = key.substr(0, key.size() - std::min(key.size(), inner.size() + 1));
  if (key.size() > 4 * longest_name || meaning_of(outer, subject, own_words_).qualified) return Tie::none;
  const Tie alone = tie_of_name(subject, inner, use);
  if (outer.empty() || alone == Tie::named) return alone;
  // `date` says little, but `build/date` says all, and `licence/date` says that it is something else.
  return tie_of_name(subject, std::string(base_name(outer)) + " " + std::string(inner), use);
}

Tie Names::tie_of_name(const Subject& subject, std::string_view name, Use use) const {
  if (name.size() > longest_name) return Tie::none;
  const Meaning says = meaning_of(name, subject, own_words_);
  if (says.qualified) return Tie::none;
  const bool of_build = says.done || says.build;
  const bool of_subject = says.noun || says.preposition;
  // Generated code puts the name of its project first.
  const bool is_plain =
      !says.unknown_later && (!says.unknown_first || (of_build && purpose_ >= Purpose::made_by_build));
  if (is_plain && purpose_ == Purpose::describes_build && (says.noun || says.hint)) return Tie::named;
  if (!subject.selects) {
    if (is_plain && of_build) return Tie::named;
    return of_build || (is_plain && (says.noun || says.hint)) ? Tie::suggested : Tie::none;
  }
  if (purpose_ == Purpose::configures && !is_inert(use)) return Tie::none;
  if (is_plain && of_subject && (says.done || (says.build && purpose_ >= Purpose::made_by_build))) return Tie::named;
  const bool is_a_note = use == Use::comment || use == Use::record;
  const bool is_hinted = is_plain && says.noun && (is_a_note || (says.hint && purpose_ >= Purpose::made_by_build));
  return (of_build && of_subject) || is_hinted ? Tie::suggested : Tie::none;
}

}  // namespace diffcause
