#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compare/scope.h"

namespace diffcause {

/// Pairs items that have equal names, and repeated names in order. The left items come first, in their order, and
/// then the right ones that found no partner. A missing partner is null.
template <typename Item>
std::vector<Sides<const Item*>> pair_by_name(const std::vector<Item>& left, const std::vector<Item>& right,
                                             std::string Item::* name) {
  std::vector<Sides<const Item*>> pairs;
  pairs.reserve(left.size());
  std::size_t in_step = 0;
  for (; in_step < left.size() && in_step < right.size() && left[in_step].*name == right[in_step].*name; ++in_step) {
    pairs.push_back({&left[in_step], &right[in_step]});
  }
  if (in_step == left.size() && in_step == right.size()) return pairs;

  std::unordered_map<std::string_view, std::vector<std::size_t>> candidates;  // each list has its first index last
  for (std::size_t i = right.size(); i-- > in_step;) candidates[right[i].*name].push_back(i);
  std::vector<bool> taken(right.size());
  for (std::size_t i = in_step; i < left.size(); ++i) {
    pairs.push_back({&left[i], nullptr});
    const auto found = candidates.find(left[i].*name);
    if (found == candidates.end() || found->second.empty()) continue;
    pairs.back().right = &right[found->second.back()];
    taken[found->second.back()] = true;
    found->second.pop_back();
  }
  for (std::size_t i = in_step; i < right.size(); ++i) {
    if (!taken[i]) pairs.push_back({nullptr, &right[i]});
  }
  return pairs;
}

}  // namespace diffcause
