#include "compare/unpacking/hard_links.h"

#include <map>
#include <utility>

namespace diffcause {
namespace {

bool is_link(const Placed& placed) { return placed.member.type == Member::Type::hard_link; }

}  // namespace

bool disagree_as_links(const Member& left, const Member& right) {
  return (left.type == Member::Type::hard_link || right.type == Member::Type::hard_link) && left.name == right.name &&
         (left.type != right.type || left.link_target != right.link_target);
}

void align_hard_links(std::vector<Sides<Placed>>& pairs) {
  std::map<std::string, Sides<Placed>*> by_name;
  for (Sides<Placed>& pair : pairs) {
    // With a name that occurs twice, it is unclear what a link means.
    if (!by_name.emplace(pair.left.member.name, &pair).second) return;
  }
  std::map<std::string, std::string> holders;  // the right side's name for the left side's
  for (auto& [left, right] : pairs) {
    const auto other = !is_link(left) && is_link(right) ? by_name.find(right.member.link_target) : by_name.end();
    if (other == by_name.end()) continue;
    auto& [left_link, right_file] = *other->second;
    if (!is_link(left_link) || is_link(right_file) || left_link.member.link_target != left.member.name) continue;
    // A link that comes before its file cannot be unpacked.
    if (left_link.index < left.index || right.index < right_file.index) continue;
    holders[left.member.name] = right_file.member.name;
    std::swap(right.member, right_file.member);
    std::swap(right.member.name, right_file.member.name);
    right_file.member.bytes = left_link.member.bytes;
  }
  for (auto& [left, right] : pairs) {
    const auto holder = is_link(left) && is_link(right) ? holders.find(left.member.link_target) : holders.end();
    if (holder != holders.end() && holder->second == right.member.link_target) right.member.bytes = left.member.bytes;
  }
}

}  // namespace diffcause
