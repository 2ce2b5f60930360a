#include "compare/member_queue.h"

#include <algorithm>
#include <utility>

#include "io/tasks.h"

namespace diffcause {
namespace {

// Small members are read in runs, since a task for each would cost more than it saves.
constexpr std::uint64_t bytes_of_a_run = 256 * kibibyte;
constexpr std::size_t members_of_a_run = 64;
// How far one side reads on while the other is in a large member, or has its large ones first.
constexpr std::size_t most_runs_ahead = 64;

/// Headers count too, since those of tar can hold megabytes.
std::uint64_t weight_of(const Member& member) {
  std::uint64_t weight = member.bytes.size();
  for (const Bytes& part : member.header) weight += part.size();
  return weight;
}

}  // namespace

bool MemberQueue::fetch() {
  Fetched next{std::nullopt, source_.views.size(), source_.leftovers.size(), source_.damage.size()};
  try {
    if (next_index_ < source_.members.size()) {
      next.member = std::move(source_.members[next_index_++]);
    } else if (is_streamed()) {
      if (source_.read_on && source_.read_on()) return false;
      next.member = source_.next_member();
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
  is_exhausted_ = !next.member;
  if (next.member) fetched_bytes_ += weight_of(*next.member);
  fetched_.push_back(std::move(next));
  return true;
}

void MemberQueue::take_turn() {
  const std::uint64_t most_bytes = std::min(fetched_bytes_ + bytes_of_a_run, most_runs_ahead * bytes_of_a_run);
  const std::size_t most_members = std::min(fetched_.size() + members_of_a_run, most_runs_ahead * members_of_a_run);
  while (is_streamed() && !is_exhausted_ && fetched_bytes_ < most_bytes && fetched_.size() < most_members) {
    if (!fetch()) return;
  }
}

std::optional<Member> MemberQueue::pop(MemberQueue& other) {
  if (!is_streamed()) fetch();
  while (fetched_.empty()) run_both([this] { take_turn(); }, [&other] { other.take_turn(); });
  std::optional<Member> member = std::move(fetched_.front().member);
  fetched_.pop_front();
  if (!member && failure_) std::rethrow_exception(failure_);
  if (member) fetched_bytes_ -= weight_of(*member);
  return member;
}

void MemberQueue::forget_what_lies_ahead() {
  if (fetched_.empty()) return;
  source_.views.resize(fetched_.front().views_before);
  source_.leftovers.resize(fetched_.front().leftovers_before);
  source_.damage.resize(fetched_.front().damage_before);
}

}  // namespace diffcause
