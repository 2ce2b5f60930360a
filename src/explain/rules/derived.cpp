#include "explain/rules/derived.h"

#include "io/text.h"

namespace diffcause {
namespace {

// Matching tries every known word.
constexpr std::size_t most_words = 64;
constexpr std::size_t shortest_word = 3;

bool is_whole_word(std::string_view text, std::string_view word) {
  const auto joins = [](char c) { return is_letter(c) || is_digit(c); };
  return !joins(character_before(text, word)) && !joins(character_after(text, word));
}

std::string without_slash(std::string_view name) {
  std::string digits(name);
  std::erase(digits, '/');
  return digits;
}

}  // namespace

DerivedValues::DerivedValues(const std::deque<ChangedFile>& files) : digests_(*files.front().node) {
  for (const ChangedFile& file : files) {
    for (const auto& [fact, node] : file.changes) {
      if (!fact.left || !fact.right) continue;
      if (fact.kind == Kind::build_id) build_ids_.emplace(*fact.left, *fact.right);
      if (fact.kind == Kind::build_host) learn(*fact.left, *fact.right, {Cause::build_host});
      if (fact.kind == Kind::random) learn(*fact.left, *fact.right, {Cause::randomness});
    }
  }
}

void DerivedValues::learn(std::string_view left, std::string_view right, Finding finding) {
  if (std::min(left.size(), right.size()) >= shortest_word && words_.size() < most_words)
    words_.emplace(std::pair(left, right), finding);
}

std::optional<SpanMatch> DerivedValues::operator()(const Parting& parting) const {
  static const Regex digits(R"((?i)(?<![\da-f])(?:[\da-f]{2}/)?[\da-f]{16,128}(?![\da-f]))");
  if (const std::optional<Spans> spans = spans_matching(digits, parting)) {
    if (digests_.matches(std::string(spans->left), std::string(spans->right)))
      return SpanMatch{{Consequence::checksum}, *spans};
    if (build_ids_.contains({without_slash(spans->left), without_slash(spans->right)}))
      return SpanMatch{{Consequence::build_id}, *spans};
  }
  // A host in an address is one that the program will talk to.
  if (parting.context.find("://") != std::string::npos) return std::nullopt;
  for (const auto& [words, finding] : words_) {
    const std::optional<Spans> spans = spans_reading(words.first, words.second, parting);
    if (spans && is_whole_word(parting.left, spans->left) && is_whole_word(parting.right, spans->right))
      return SpanMatch{finding, *spans};
  }
  return std::nullopt;
}

}  // namespace diffcause
