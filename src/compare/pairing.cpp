#include "compare/pairing.h"

#include <atomic>
#include <utility>

#include "io/tasks.h"

namespace diffcause {
namespace {

// A member that has waited while this much more was read is about to keep an old chunk alive.
constexpr std::uint64_t patience = 4 * mebibyte;
constexpr std::uint64_t bytes_of_a_run = mebibyte;
constexpr std::uint64_t most_bytes_ahead = 16 * mebibyte;
constexpr std::size_t most_members_ahead = 256;

const std::string& key_of(const Member& member) { return member.key.empty() ? member.name : member.key; }

/// Equal bytes have equal keys, and most others do not.
std::size_t key_of(const Bytes& bytes) {
  return std::hash<std::string_view>()(bytes.view().substr(0, 256)) + bytes.size();
}

}  // namespace

Pairing::Pairing(Description& left, Description& right, Workspace& workspace)
    : left_{.source = left}, right_{.source = right}, workspace_(workspace) {}

void Pairing::Side::fetch() {
  Fetched next{std::nullopt, source.views.size(), source.leftovers.size(), source.damage.size()};
  try {
    if (const std::size_t index = count + fetched.size(); index < source.members.size()) {
      next.member = std::move(source.members[index]);
    } else if (source.next_member) {
      next.member = source.next_member();
    }
  } catch (...) {
    failure = std::current_exception();
  }
  is_exhausted = !next.member;
  if (next.member) fetched_bytes += next.member->bytes.size();
  fetched.push_back(std::move(next));
}

bool Pairing::Side::may_fetch_ahead() const {
  return source.next_member && !is_exhausted && fetched_bytes < most_bytes_ahead && fetched.size() < most_members_ahead;
}

/// Both sides read a run of members, since a task for each small one would cost more than it saves. To read a large
/// member takes long, so meanwhile the other side reads on, or its decompressor would stand still.
void Pairing::Side::fetch_beside(Side& other) {
  std::atomic<bool> is_done = false;
  run_both(
      [&] {
        while (may_fetch_ahead() && fetched_bytes < bytes_of_a_run) fetch();
        is_done = true;
      },
      [&] {
        while (other.may_fetch_ahead() && (other.fetched_bytes < bytes_of_a_run || !is_done)) other.fetch();
      });
}

std::optional<Member> Pairing::Side::read(Side& other) {
  if (fetched.empty() && source.next_member && other.may_fetch_ahead()) fetch_beside(other);
  if (fetched.empty()) fetch();
  std::optional<Member> member = std::move(fetched.front().member);
  fetched.pop_front();
  ended = !member;
  if (!member && failure) std::rethrow_exception(failure);
  if (member) {
    ++count;
    fetched_bytes -= member->bytes.size();
    bytes_read += member->bytes.size();
  }
  return member;
}

std::optional<Placed> Pairing::Side::take_waiting(const std::string& key) {
  const auto found = waiting_names.lower_bound(key);
  if (found == waiting_names.end() || found->first != key) return std::nullopt;
  auto node = waiting.extract(found->second);
  waiting_names.erase(found);
  return Placed{node.key(), std::move(node.mapped())};
}

std::optional<Bytes> Pairing::Side::copy_of(const Bytes& bytes) const {
  const auto found = set_aside.find(key_of(bytes));
  const auto holder = found != set_aside.end() ? waiting.find(found->second) : waiting.end();
  return holder != waiting.end() && holder->second.bytes == bytes ? std::optional(holder->second.bytes) : std::nullopt;
}

void Pairing::Side::wait(Placed placed, const Side& other, Workspace& workspace) {
  waiting_names.emplace(key_of(placed.member), placed.index);
  waiting.emplace(placed.index, std::move(placed.member));
  if (!source.next_member) return;
  in_chunks.push_back({placed.index, bytes_read});
  for (; !in_chunks.empty(); in_chunks.pop_front()) {
    const auto oldest = waiting.find(in_chunks.front().index);
    if (oldest == waiting.end()) continue;
    if (bytes_read - in_chunks.front().bytes_read < patience) break;
    // Under a renamed folder everything waits, and most of it is on the other side too.
    Bytes& bytes = oldest->second.bytes;
    std::optional<Bytes> copy = other.copy_of(bytes);
    if (!copy) set_aside[key_of(bytes)] = oldest->first;
    bytes = copy ? *std::move(copy) : workspace.set_aside(bytes);
  }
}

std::optional<Sides<Placed>> Pairing::next() {
  while (!left_.ended || !right_.ended) {
    // The side with fewer members waiting is the one that has fallen behind.
    const bool from_left = right_.ended || (!left_.ended && left_.waiting.size() <= right_.waiting.size());
    Side& side = from_left ? left_ : right_;
    std::optional<Member> member = side.read(from_left ? right_ : left_);
    if (!member) continue;
    if (member->type != Member::Type::part) workspace_.count_member();
    Placed placed{side.count - 1, *std::move(member)};
    if (std::optional<Placed> partner = (from_left ? right_ : left_).take_waiting(key_of(placed.member))) {
      if (!from_left) std::swap(placed, *partner);
      return Sides<Placed>{std::move(placed), *std::move(partner)};
    }
    side.wait(std::move(placed), from_left ? right_ : left_, workspace_);
    if (side.source.next_member) workspace_.deadline().check();
  }
  return std::nullopt;
}

void Pairing::forget_what_lies_ahead() {
  for (Side* side : {&left_, &right_}) {
    if (side->fetched.empty()) continue;
    side->source.views.resize(side->fetched.front().views_before);
    side->source.leftovers.resize(side->fetched.front().leftovers_before);
    side->source.damage.resize(side->fetched.front().damage_before);
  }
}

Sides<std::vector<Placed>> Pairing::take_unpaired() {
  const auto take = [](Side& side) {
    std::vector<Placed> members;
    members.reserve(side.waiting.size());
    while (!side.waiting.empty()) {
      auto node = side.waiting.extract(side.waiting.begin());
      members.push_back({node.key(), std::move(node.mapped())});
    }
    return members;
  };
  return {take(left_), take(right_)};
}

}  // namespace diffcause
