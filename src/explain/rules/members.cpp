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
      keys.push_back(trim(line.substr(1, line.find_first_of("=:") - 1)));
  }
  std::erase(keys, "");
  std::ranges::sort(keys);
  const auto continues = [](const ChangedBlock& block) {
    return std::ranges::any_of(block.removed, [](std::string_view line) { return trim_end(line).ends_with('\\'); });
  };
  return std::ranges::adjacent_find(keys) == keys.end() && std::ranges::none_of(blocks, continues);
}

}  // namespace

Umask::Umask(const ChangedFile& file) {
  for (const auto& [fact, node] : file.changes) {
    const std::optional<unsigned> left = fact.kind == Kind::mode ? mode_of(fact.left) : std::nullopt;
    const std::optional<unsigned> right = left ? mode_of(fact.right) : std::nullopt;
    if (!right || ((*left ^ *right) & ~(S_IRWXG | S_IRWXO)) != 0) continue;
    gained_ |= *right & ~*left;
    lost_ |= *left & ~*right;
    // Each file on disk has its mode to itself, so there is no telling whether it is alone.
    count_ += fact.member.empty() ? 2 : 1;
  }
}

Finding Umask::judge(const Fact& mode) const {
  const std::optional<unsigned> left = mode_of(mode.left);
  const std::optional<unsigned> right = mode_of(mode.right);
  if (!left || !right) return real(Cause::permissions);
  if ((*left & S_IFMT) != (*right & S_IFMT)) return real(Cause::content);
  const unsigned changed = *left ^ *right;
  const unsigned wider = *left | *right;
  // In any mode that a umask has made, the owner may do whatever the group or others may.
  const bool within_owner = ((changed << 3U | changed << 6U) & S_IRWXU & ~wider) == 0;
  const bool privileged = (wider & (S_ISUID | S_ISGID)) != 0 && !S_ISDIR(wider);
  // A umask works one way, and on more than the one file that someone opened up to be read.
  const bool is_general = (gained_ == 0 || lost_ == 0) && (count_ > 1 || changed == S_IWGRP);
  return {Cause::permissions,
          is_general && within_owner && !privileged && (changed & ~(S_IRWXG | S_IROTH | S_IXOTH)) == 0};
}

Finding judge_presence(const Fact& fact, const ChangedFile& file) {
  static const Regex signature(R"((?i)^META-INF/[\w-]+\.(SF|RSA|DSA|EC)$|^\.signature\.p7s$)");
  const bool signs_a_zip = file.node->format == "zip" && signature.found_in(fact.member);
  return signs_a_zip ? Finding{Cause::signature} : real(Cause::added_or_removed);
}

Finding judge_line_order(const Difference& node, const ChangedFile& file) {
  static const Regex unordered(
      R"((?i)^((md5|sha\d+)sums?(\.txt)?|RECORD|SOURCES\.txt|top_level\.txt|installed-files\.txt|\.packlist|MANIFEST|conffiles|triggers|AUTHORS|CONTRIBUTORS|THANKS)$|\.(md5|sha\d+)(sums?)?$)");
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
