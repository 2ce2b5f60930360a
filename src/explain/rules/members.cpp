#include "explain/rules/members.h"

#include <sys/stat.h>

#include <algorithm>

#include "diff/hunks.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

std::optional<unsigned> mode_of(const std::optional<std::string>& octal) {
  return parse_unsigned(octal.value_or(""), 8);
}

/// In a file of settings the last of two with one key wins.
bool has_distinct_keys(const std::vector<ChangedBlock>& blocks, std::string_view diff) {
  std::vector<std::string_view> keys;
  for (const std::string_view line : split_lines(diff)) {
    if (line.starts_with('-') || line.starts_with(' '))
      keys.push_back(trim(line.substr(1, line.find_first_of("=: \t", 2) - 1)));
  }
  std::erase(keys, "");
  std::ranges::sort(keys);
  const auto continues = [](const ChangedBlock& block) {
    return std::ranges::any_of(block.removed, [](std::string_view line) { return trim_end(line).ends_with('\\'); });
  };
  return std::ranges::adjacent_find(keys) == keys.end() && std::ranges::none_of(blocks, continues);
}

}  // namespace

Umask::Umask(const std::deque<ChangedFile>& files) {
  std::set<const Difference*> listings;
  for (const ChangedFile& file : files) {
    for (const auto& [fact, node] : file.changes) {
      const std::optional<unsigned> left = fact.kind == Kind::mode ? mode_of(fact.left) : std::nullopt;
      const std::optional<unsigned> right = left ? mode_of(fact.right) : std::nullopt;
      if (!right || ((*left ^ *right) & ~(S_IRWXG | S_IRWXO)) != 0) continue;
      gained_ |= *right & ~*left;
      lost_ |= *left & ~*right;
      ++count_;
      listings.insert(node);
    }
  }
  static const Regex unchanged_public_file(R"((?m)^ -r..r..r.. )");
  std::erase_if(listings, [](const Difference* listing) { return !unchanged_public_file.found_in(listing->diff); });
  with_public_files_ = std::move(listings);
}

Finding Umask::judge(const Located& change) const {
  const std::optional<unsigned> left = mode_of(change.fact.left);
  const std::optional<unsigned> right = mode_of(change.fact.right);
  if (!left || !right) return real(Cause::permissions);
  if ((*left & S_IFMT) != (*right & S_IFMT)) return real(Cause::content);
  const unsigned changed = *left ^ *right;
  const unsigned wider = *left | *right;
  // In any mode that a umask has made, the owner may do whatever the group or others may.
  const bool within_owner = ((changed << 3U | changed << 6U) & S_IRWXU & ~wider) == 0;
  const bool privileged = (wider & (S_ISUID | S_ISGID)) != 0 && !S_ISDIR(wider);
  // A umask works one way, and on every file, not just those that someone opened up to be read.
  const bool is_general =
      (gained_ == 0 || lost_ == 0) && (changed == S_IWGRP || (count_ > 1 && !with_public_files_.contains(change.node)));
  return {Cause::permissions,
          is_general && within_owner && !privileged && (changed & ~(S_IRWXG | S_IROTH | S_IXOTH)) == 0};
}

Finding judge_presence(const Change& fact, const ChangedFile& file) {
  static const Regex signature(R"((?i)^META-INF/[\w-]+\.(SF|RSA|DSA|EC)$|^\.signature\.p7s$)");
  // A jar is signed by two files of one name: a list of digests, and the signature of that.
  const auto is_its_other_half = [&fact](const Located& other) {
    return other.fact.kind == Kind::presence && other.fact.member.ends_with(".SF") != fact.member.ends_with(".SF") &&
           other.fact.member.starts_with(fact.member.substr(0, fact.member.rfind('.') + 1));
  };
  // The zip has looked inside.
  const auto refutes_it = [&fact](const Located& other) {
    return other.fact.kind == Kind::content && other.fact.name == fact.member;
  };
  const bool signs_a_zip =
      file.node->format == "zip" && signature.found_in(fact.member) && std::ranges::none_of(file.changes, refutes_it) &&
      (!fact.member.starts_with("META-INF") || std::ranges::any_of(file.changes, is_its_other_half));
  return signs_a_zip ? Finding{Cause::signature} : real(Cause::added_or_removed);
}

std::optional<Finding> judge_item_order(const Change& line, const ChangedFile& file) {
  static const Regex list(R"((?<=[\[{(:=]|^)[^\[\]{}():=,]+(?:,[^\[\]{}():=,]+){2,})");
  const std::optional<std::string_view> left =
      line.left->size() == line.right->size() ? list.find(*line.left) : std::nullopt;
  if (!left) return std::nullopt;
  const std::size_t start = position_in(*line.left, *left);
  const std::string_view right = std::string_view(*line.right).substr(start, left->size());
  const auto items_of = [](std::string_view text) {
    std::multiset<std::string_view> items;
    for (const std::string_view item : split(text, ',')) items.insert(trim(item));
    return items;
  };
  if (items_of(*left) != items_of(right) || std::string(*line.left).replace(start, right.size(), right) != *line.right)
    return std::nullopt;
  const bool is_set = file.name.ends_with(".py") && line.left->substr(0, start).ends_with("= {") &&
                      line.left->substr(start + left->size()).starts_with('}');
  return Finding{Cause::content_order, is_set};
}

Finding judge_line_order(const Difference& node, const ChangedFile& file) {
  static const Regex unordered(
      R"((?i)^((md5|sha\d+)sums?(\.txt)?|RECORD|SOURCES\.txt|top_level\.txt|installed-files\.txt|\.packlist|(?-i:MANIFEST)|conffiles|triggers|AUTHORS|CONTRIBUTORS|THANKS)$|\.(md5|sha\d+)(sums?)?$)");
  static const Regex checksum_line(R"(^[\da-f]{32,128} [ *]\S)");
  const std::vector<ChangedBlock> blocks = changed_blocks(node.diff);
  const bool only_checksums = std::ranges::all_of(blocks, [](const ChangedBlock& block) {
    return std::ranges::all_of(block.removed, [](std::string_view line) { return checksum_line.found_in(line); });
  });
  const bool is_own_text = &node == file.node;
  const bool harmless = is_own_text && (only_checksums || unordered.found_in(file.name) ||
                                        (file.name.ends_with(".properties") && has_distinct_keys(blocks, node.diff)));
  return {Cause::content_order, harmless};
}

}  // namespace diffcause
