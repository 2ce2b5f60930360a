#include "formats/language/readings.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/regex.h"
#include "io/text.h"

namespace diffcause {

bool Readings::wants(std::string_view piece) const {
  const std::size_t begin = position_in(whole_, piece);
  const auto range = std::ranges::upper_bound(ranges_, begin, {}, &Range::end);
  return !piece.empty() && range != ranges_.end() && range->begin < begin + piece.size();
}

bool Readings::is_past(std::string_view piece) const {
  return ranges_.empty() || position_in(whole_, piece) >= ranges_.back().end;
}

void Readings::add(std::string_view piece, Use use, std::string key, std::string witness) {
  if (!wants(piece)) return;
  const std::size_t begin = position_in(whole_, piece);
  passages_.push_back({begin, begin + piece.size(), use, std::move(key), std::move(witness)});
}

void Readings::add_comment(std::string_view piece) {
  // A word or a sign straight after the opening is how most tools mark what they read: the kernel, batch schedulers,
  // sudo, Go, source maps, MySQL, web servers. Docker, cgo, TypeScript and Python's launchers leave a blank. PHP's
  // frameworks and Go's generators read annotations with arguments.
  static const Regex directive(
      R"((?m)\A(?:#(?:!|\$ |[A-Z]{2,}\s+-|include|[Rr]equires|compdef)|//(?:[a-z]+:[a-z]|[#@] )|/\*(?:!\d|\+)|<!--[#[]))"
      R"(|^\W*(?:(?:syntax|escape|exclude-newer|dependencies|requires-python) ?=|#(?:cgo|include|define) |\+build |<reference ))"
      R"(|^\W*(?:@[A-Z][\w\\]*\(|\+[a-z\d]+:[a-z]))");
  if (!wants(piece)) return;
  if (directive.found_in(piece)) {
    add(piece, Use::executed, "", "it is in a directive that only looks like a comment");
  } else if (reads_itself()) {
    add(piece, Use::tested, "", "it is in a comment of a script that reads its own text");
  } else {
    add(piece, Use::comment);
  }
}

bool Readings::reads_itself() {
  static const Regex reads_own_file(
      R"((?:\b(?:sed|grep|awk|head|tail|cat|cut)\b[^\n`(]{0,200}?|<) *"?\$\{?(?:0|BASH_SOURCE)\b)"
      R"(|\b(?:open|file|file_get_contents|read\w*|slurp)\W{1,12}(?:__(?i:file)__|__filename|\$0)\b|\b__file__\)\.read_)");
  // PCRE2 looks for a fixed start many times faster than for a choice of words.
  static const Regex variable(R"(\$\{?(?:0|BASH_))");
  static const Regex macro("(?i)__file");
  if (!reads_itself_)
    reads_itself_ = (variable.found_in(whole_) || macro.found_in(whole_)) && reads_own_file.found_in(whole_);
  return *reads_itself_;
}

std::string Readings::used_at(std::string_view name, std::string_view mention) const {
  return fmt::format("{} is used on line {}", name, 1 + count_newlines(whole_.substr(0, position_in(whole_, mention))));
}

std::vector<Reading> Readings::finish(Use rest) {
  std::ranges::stable_sort(passages_, {}, &Passage::begin);
  std::vector<Reading> readings;
  readings.reserve(ranges_.size());
  auto first = passages_.begin();
  for (const Range& range : ranges_) {
    Reading& reading = readings.emplace_back();
    std::size_t reached = 0;
    const auto fill_up_to = [&](std::size_t end) {
      if (end > reached && rest != Use::unknown) reading.push_back({reached, end, rest});
    };
    while (first != passages_.end() && first->end <= range.begin) ++first;
    for (auto passage = first; passage != passages_.end() && passage->begin < range.end; ++passage) {
      const std::size_t begin = std::max(passage->begin, range.begin) - range.begin;
      fill_up_to(begin);
      reached = std::min(passage->end, range.end) - range.begin;
      reading.push_back({begin, reached, passage->use, passage->key, passage->witness});
    }
    fill_up_to(range.size());
  }
  return readings;
}

std::vector<std::string_view> expansions_of(std::string_view name, std::string_view text) {
  std::vector<std::string_view> found;
  for (std::size_t at = 1; !name.empty() && (at = text.find(name, at)) != std::string_view::npos; at += name.size()) {
    const std::string_view before = text.substr(0, at);
    const bool is_whole = at + name.size() == text.size() || !is_word_character(text[at + name.size()]);
    const bool has_sigil = before.ends_with('$') || before.ends_with('{') || before.ends_with("$(") ||
                           before.ends_with("%(") || before.ends_with("{ ");
    if (is_whole && has_sigil) found.push_back(text.substr(at, name.size()));
  }
  return found;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

bool is_one_of(std::string_view word, std::string_view words) {
  for (std::size_t at = 0; !word.empty() && (at = words.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

}  // namespace diffcause
