#include "compare/pairing.h"

#include <utility>

namespace diffcause {
namespace {

// A member that has waited while this much more was read is about to keep an old chunk alive.
constexpr std::uint64_t patience = 4 * mebibyte;

const std::string& key_of(const Member& member) { return member.key.empty() ? member.name : member.key; }

/// Equal bytes have equal keys, and most others do not.
std::size_t key_of(const Bytes& bytes) {
  return std::hash<std::string_view>()(bytes.view().substr(0, 256)) + bytes.size();
}

}  // namespace

Pairing::Pairing(Description& left, Description& right, Workspace& workspace)
    : left_{.members = MemberQueue(left)}, right_{.members = MemberQueue(right)}, workspace_(workspace) {}

Placed Pairing::Side::place(Member&& member, Workspace& workspace) {
  bytes_read += member.bytes.size();
  if (member.type != Member::Type::part) workspace.count_member();
  return {count++, std::move(member)};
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
  if (members.is_streamed()) in_chunks.push_back({placed.index, bytes_read});
  waiting.emplace(placed.index, std::move(placed.member));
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
  while (!left_.members.has_ended() || !right_.members.has_ended()) {
    // The side with fewer members waiting is the one that has fallen behind.
    const bool from_left =
        right_.members.has_ended() || (!left_.members.has_ended() && left_.waiting.size() <= right_.waiting.size());
    Side& side = from_left ? left_ : right_;
    Side& other = from_left ? right_ : left_;
    std::optional<Member> member = side.members.pop(other.members);
    if (!member) continue;
    // Most archives are in step, and then nothing has to wait.
    const Member* next = other.members.peek();
    if (from_left && next != nullptr && side.waiting.empty() && other.waiting.empty() &&
        key_of(*next) == key_of(*member))
      return Sides<Placed>{side.place(*std::move(member), workspace_),
                           other.place(*other.members.pop(side.members), workspace_)};
    Placed placed = side.place(*std::move(member), workspace_);
    if (std::optional<Placed> partner = other.take_waiting(key_of(placed.member))) {
      return Sides<Placed>{std::move(from_left ? placed : *partner), std::move(from_left ? *partner : placed)};
    }
    side.wait(std::move(placed), other, workspace_);
    if (side.members.is_streamed()) workspace_.deadline().check();
  }
  return std::nullopt;
}

void Pairing::forget_what_lies_ahead() {
  left_.members.forget_what_lies_ahead();
  right_.members.forget_what_lies_ahead();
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
