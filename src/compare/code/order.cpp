#include "compare/code/order.h"

#include <fmt/format.h>

#include <algorithm>

namespace diffcause {

std::optional<Change> order_of_functions(const Binary& left) {
  const Function* previous = nullptr;
  for (const Function& function : left.functions) {
    if (function.partner == nullptr || function.is_stub) continue;
    if (previous != nullptr && function.partner->address < previous->partner->address) {
      return Change{Kind::content_order, "", "order of functions",
                    fmt::format("{} before {}", title_of(*previous), title_of(function)),
                    fmt::format("{} before {}", title_of(*function.partner), title_of(*previous->partner))};
    }
    previous = &function;
  }
  return std::nullopt;
}

std::vector<Change> order_of_data(const Correspondence& places) {
  const auto is_swapped = [](const Run& a, const Run& b) { return b.right < a.right; };
  std::vector<Change> changes;
  for (const LoadedSection& section : places.left.program.sections) {
    if (section.role != LoadedSection::Role::data) continue;
    const auto begin = std::ranges::lower_bound(places.runs(), section.address, {}, &Run::left);
    const auto end = std::ranges::lower_bound(places.runs(), section.end(), {}, &Run::left);
    const auto swapped = std::adjacent_find(begin, end, is_swapped);
    if (swapped == end) continue;
    const std::string first = places.left.name_of(swapped->left);
    const std::string second = places.left.name_of(std::next(swapped)->left);
    changes.push_back({Kind::content_order, "", "order of " + section.name, fmt::format("{} before {}", first, second),
                       fmt::format("{} before {}", second, first)});
    if (section.may_be_list) changes.back().objection = doubt("the program can go through this section as a list");
  }
  return changes;
}

}  // namespace diffcause
