#include "compare/outcomes.h"

#include <utility>

namespace diffcause {
namespace {

template <typename Item>
void drain(std::multimap<std::size_t, Item>& items, std::vector<Item>& out) {
  out.reserve(out.size() + items.size());
  while (!items.empty()) out.push_back(std::move(items.extract(items.begin()).mapped()));
}

}  // namespace

void MemberOutcomes::add(std::size_t place, MemberOutcome outcome) {
  const bool has_node = !outcome.node.empty() || !outcome.node.gaps.empty();
  if (!has_node && outcome.changes.shown.empty() && outcome.changes.unshown.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (has_node) nodes_.emplace(place, std::move(outcome.node));
  for (Change& change : outcome.changes.shown) shown_.emplace(place, std::move(change));
  for (Change& change : outcome.changes.unshown) unshown_.emplace(place, std::move(change));
  for (MemberDigest& digest : outcome.digests) digests_.emplace(place, std::move(digest));
  if (outcome.portrait.left) portraits_.left.emplace(place, *std::move(outcome.portrait.left));
  if (outcome.portrait.right) portraits_.right.emplace(place, *std::move(outcome.portrait.right));
}

void MemberOutcomes::move_to(const RDatabases& databases, MemberResults& results, Difference& container) {
  for (auto& [place, node] : nodes_) databases.settle(place, node);
  results.any_filtered = std::erase_if(nodes_, [](const auto& entry) { return entry.second.empty(); }) != 0;
  drain(nodes_, results.nodes);
  drain(shown_, results.changes.shown);
  drain(unshown_, results.changes.unshown);
  drain(digests_, results.digests);
  drain(portraits_.left, container.portraits.left);
  drain(portraits_.right, container.portraits.right);
}

}  // namespace diffcause
