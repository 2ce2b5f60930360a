#include "review/digest.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/regex.h"
#include "io/text.h"

namespace diffcause::review {
namespace {

constexpr std::size_t most_lines = 5000;
constexpr std::size_t longest_line = 400;
constexpr std::size_t farthest_parting = 90;
constexpr std::size_t lead_in = 40;

std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xc0U) == 0x80) --at;
  return std::min(at, text.size());
}

}  // namespace

Digest::Digest(Review& review) : review_(review) {
  // A distribution adds an epoch and a revision, which the program itself does not print.
  static const auto parts = std::to_array<Regex>(
      {Regex(R"(^.*\d\.\d.*)"), Regex(R"(^\d+:\K.*\d\.\d.*)"), Regex(R"(^(?:\d+:)?\K\d+\.\d[\w.]*)")});
  if (!review.versions) return;
  for (const Regex& part : parts) {
    const Sides<std::string_view> found{part.find(review.versions->left).value_or(""),
                                        part.find(review.versions->right).value_or("")};
    if (!found.left.empty() && !found.right.empty() && found.left != found.right)
      spellings_.push_back({std::string(found.left), std::string(found.right)});
  }
}

void Digest::add(Topic topic, const Subject& subject, const std::string& what, Lines lines,
                 std::vector<std::string> names) {
  std::vector<ReviewEntry>& section = review_.sections.at(static_cast<std::size_t>(topic));
  const auto [place, is_new] = entries_.try_emplace({topic, subject.name, what}, section.size());
  if (is_new) {
    const bool is_minor = subject.rank != Rank::source && (topic == Topic::code || topic == Topic::added);
    section.push_back({.path = subject.path, .file = subject.name, .what = what, .is_minor = is_minor});
    ranks_.emplace(subject.name, subject.rank);
  }
  ReviewEntry& entry = section[place->second];
  const std::size_t kept = std::min(lines.size(), most_lines - entry.lines.size());
  entry.lines_left_out += lines.size() - kept;
  lines.resize(kept);
  std::ranges::move(lines, std::back_inserter(entry.lines));
  std::ranges::move(names, std::back_inserter(entry.names));
}

void Digest::fold(Folded what, std::string_view name, std::size_t count) {
  constexpr auto phrases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Only the version number differs", "place"},
      {"Only line numbers that are passed to a logger differ", "function"},
      {"Such line numbers, in functions that differ in more", "instruction"},
      {"Start-up code, and the linker's stubs for imports", "function"},
      {"A bundle repeats a change that is listed above", "place"},
      {"The records of the checkout", "folder"},
  });
  const auto [phrase, unit] = phrases.at(static_cast<std::size_t>(what));
  fold(std::string(phrase), unit, name, count);
}

void Digest::fold(std::string what, std::string_view unit, std::string_view name, std::size_t count) {
  if (count == 0) return;
  auto fold = std::ranges::find(review_.folded, what, &Fold::what);
  if (fold == review_.folded.end()) fold = review_.folded.insert(fold, {what, std::string(unit)});
  fold->count += count;
  if (!name.empty() && folded_names_.emplace(std::move(what), name).second) fold->names.emplace_back(name);
}

bool Digest::differ_only_in_version(std::string_view left, std::string_view right) const {
  if (spellings_.empty() || left == right) return false;
  const auto starts_with_whole = [](std::string_view text, std::string_view version) {
    return text.starts_with(version) && (text.size() == version.size() || !is_digit(text[version.size()]));
  };
  for (bool is_in_number = false; !left.empty() && !right.empty();) {
    const auto version = std::ranges::find_if(spellings_, [&](const Sides<std::string>& spelling) {
      return !is_in_number && starts_with_whole(left, spelling.left) && starts_with_whole(right, spelling.right);
    });
    const bool is_version = version != spellings_.end();
    if (!is_version && left.front() != right.front()) return false;
    is_in_number = is_digit(left.front()) || (is_in_number && left.front() == '.');
    left.remove_prefix(is_version ? version->left.size() : 1);
    right.remove_prefix(is_version ? version->right.size() : 1);
  }
  return left == right;
}

bool Digest::is_repeated(std::string lines) {
  std::erase_if(lines, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
  return !seen_.insert(std::move(lines)).second;
}

void Digest::finish() {
  for (std::vector<ReviewEntry>& section : review_.sections)
    std::ranges::stable_sort(section, {}, [this](const ReviewEntry& entry) {
      return std::pair(entry.what.starts_with("removed,"), ranks_.at(entry.file));
    });
}

std::size_t start_for(std::string_view left, std::string_view right) {
  const std::size_t parting = common_prefix_size(left, right);
  return parting > farthest_parting ? parting - lead_in : 0;
}

std::string line_of(char sign, std::string_view text, std::size_t start) {
  text = trim_end(text, "\n");
  const std::size_t begin = character_start(text, start);
  const std::size_t end = character_start(text, start + longest_line);
  std::string line(1, sign);
  line.append(begin > 0 ? "..." : "").append(text.substr(begin, end - begin));
  if (end < text.size()) line += fmt::format("[... {} bytes]", text.size() - end);
  return line;
}

Lines value_lines(std::string_view label, const std::optional<std::string>& left,
                  const std::optional<std::string>& right) {
  const std::size_t start = left && right ? start_for(*left, *right) : 0;
  Lines lines;
  if (left) lines.push_back(line_of('-', *left, start));
  if (right) lines.push_back(line_of('+', *right, start));
  for (std::string& line : lines) line.insert(1, label.empty() ? "" : std::string(label) + ": ");
  return lines;
}

}  // namespace diffcause::review
