#include "explain/judge.h"

#include <sys/stat.h>

#include <algorithm>

#include "explain/build_path.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr Finding real(Cause cause) { return {cause, false}; }

/// A umask takes the same bits from everything, and only from the group and from others.
Finding judge_mode(const Fact& fact) {
  const auto left = parse_unsigned(fact.left.value_or(""), 8);
  const auto right = parse_unsigned(fact.right.value_or(""), 8);
  if (!left || !right || (*left & S_IFMT) != (*right & S_IFMT)) return real(Cause::content);
  const std::uint64_t changed = *left ^ *right;
  const std::uint64_t wider = *left | *right;
  const bool one_way = wider == *left || wider == *right;
  // Whatever the group or others may do, the owner may too, in any mode that a umask has made.
  const bool within_owner = ((changed << 3U | changed << 6U) & S_IRWXU & ~wider) == 0;
  const bool privileged = (wider & (S_ISUID | S_ISGID)) != 0 && !S_ISDIR(wider);
  return {Cause::permissions,
          one_way && within_owner && !privileged && (changed & ~(S_IRWXG | S_IROTH | S_IXOTH)) == 0};
}

bool is(const Judged& judged, std::variant<Cause, Consequence> what) { return judged.finding.what == what; }

/// A build ID or debug link follows from any other change to its file. Alone, it tells of one that was stripped out.
void settle_build_ids(std::vector<Judged>& all) {
  const auto is_cause = [](const Judged& judged) { return std::holds_alternative<Cause>(judged.finding.what); };
  const auto first = std::ranges::find_if(all, [](const Judged& judged) {
    return is(judged, Consequence::build_id) || is(judged, Consequence::debug_link);
  });
  if (first != all.end() && std::ranges::none_of(all, is_cause))
    all.push_back({first->change, {Cause::debug_info_only}});
}

}  // namespace

Judge::Judge(const std::deque<ChangedFile>& files) : span_rules_{BuildPaths(files)} {}

std::vector<Judged> Judge::judge(const ChangedFile& file) const {
  std::vector<Judged> all;
  for (const Change& change : file.changes) {
    for (const Finding& finding : judge(change.fact)) all.push_back({&change, finding});
  }
  settle_build_ids(all);
  return all;
}

std::vector<Finding> Judge::judge(const Fact& fact) const {
  switch (fact.kind) {
    case Kind::text:
      if (fact.left && fact.right && fact.left != fact.right)
        return explain_spans(*fact.left, *fact.right, span_rules_);
      break;
    case Kind::code: return {real(Cause::code)};
    case Kind::presence:
    case Kind::member_name: return {real(Cause::added_or_removed)};
    case Kind::significant_order: return {real(fact.name == "order" ? Cause::file_order : Cause::content_order)};
    case Kind::privileged_owner: return {real(Cause::ownership)};
    case Kind::mode: return {judge_mode(fact)};
    case Kind::build_time: return {{Cause::timestamp}};
    case Kind::build_path: return {{Cause::build_path}};
    case Kind::build_host: return {{Cause::build_host}};
    case Kind::random: return {{Cause::randomness}};
    case Kind::member_time: return {{Cause::archive_mtime}};
    case Kind::owner: return {{Cause::ownership}};
    case Kind::member_order: return {{Cause::file_order}};
    case Kind::content_order: return {{Cause::content_order}};
    case Kind::signature: return {{Cause::signature}};
    case Kind::compression: return {{Cause::compression}};
    case Kind::serialization: return {{Cause::serialization}};
    case Kind::build_id: return {{Consequence::build_id}};
    case Kind::debug_link: return {{Consequence::debug_link}};
    case Kind::checksum: return {{Consequence::checksum}};
    case Kind::size: return {{Consequence::size}};
    case Kind::offset: return {{Consequence::offset}};
    // A digest is left unchecked only by a time-out, which the verdict knows of.
    case Kind::digest:
    case Kind::echo: return {};
    default: break;
  }
  return {real(Cause::content)};
}

}  // namespace diffcause
