#include "compare/code/similar_functions.h"

#include <xxhash.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "diff/numbering.h"

namespace diffcause {
namespace {

constexpr double least_similarity = 0.3;

/// The share of their instructions that two functions have in common, if that is `shared` many.
double similarity(std::size_t shared, const Function& left, const Function& right) {
  return 2.0 * static_cast<double>(shared) / static_cast<double>(left.starts.size() + right.starts.size() + 1);
}

/// How often a function has each of its instructions, by the numbers of their shapes.
using Bag = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// Shapes are told apart by a hash, since a wrong pair can only show as a change.
class Bags {
 public:
  Bag bag_of(const Function& function) {
    Bag bag;
    function.starts.for_each_in(function.shape(), [&](std::uint32_t, std::string_view shape) {
      const std::uint64_t hash = XXH3_64bits(shape.data(), shape.size());
      const std::uint32_t number = numbering_.add(hash, [&](std::size_t known) { return hashes_[known] == hash; });
      if (number == hashes_.size()) {
        hashes_.push_back(hash);
        counts_.push_back(0);
      }
      if (counts_[number]++ == 0) bag.emplace_back(number, 0);
    });
    for (auto& [number, count] : bag) count = std::exchange(counts_[number], 0);
    return bag;
  }

  /// How many instructions `bag` shares with each of the others.
  std::vector<std::size_t> count_shared(const Bag& bag, std::span<const Bag* const> others) {
    for (const auto& [number, count] : bag) counts_[number] = count;
    std::vector<std::size_t> shares;
    shares.reserve(others.size());
    for (const Bag* other : others) {
      std::size_t shared = 0;
      for (const auto& [number, count] : *other) shared += std::min(count, counts_[number]);
      shares.push_back(shared);
    }
    for (const auto& [number, count] : bag) counts_[number] = 0;
    return shares;
  }

 private:
  static constexpr std::size_t likely_shapes = 512;

  Numbering numbering_{likely_shapes};
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> counts_;  ///< all 0 between two calls
};

}  // namespace

std::vector<Sides<Function*>> similar_functions(std::span<Function> left, std::span<Function> right,
                                                bool (*may_pair)(const Function&, const Function&),
                                                const Deadline& deadline) {
  Bags bags;
  std::vector<Bag> right_bags(right.size());
  std::vector<std::tuple<double, Function*, Function*>> ranked;
  for (Function& function : left) {
    deadline.check();
    std::vector<Function*> rivals;
    std::vector<const Bag*> rival_bags;
    for (std::size_t i = 0; i < right.size(); ++i) {
      const std::size_t most_shared = std::min(function.starts.size(), right[i].starts.size());
      if (similarity(most_shared, function, right[i]) < least_similarity || !may_pair(function, right[i])) continue;
      if (right_bags[i].empty()) right_bags[i] = bags.bag_of(right[i]);
      rivals.push_back(&right[i]);
      rival_bags.push_back(&right_bags[i]);
    }
    if (rivals.empty()) continue;
    const std::vector<std::size_t> shared = bags.count_shared(bags.bag_of(function), rival_bags);
    for (std::size_t i = 0; i < rivals.size(); ++i) {
      const double share = similarity(shared[i], function, *rivals[i]);
      if (share >= least_similarity) ranked.emplace_back(-share, &function, rivals[i]);
    }
  }
  std::ranges::sort(ranked);
  std::vector<Sides<Function*>> pairs;
  pairs.reserve(ranked.size());
  for (const auto& [negated, a, b] : ranked) pairs.push_back({a, b});
  return pairs;
}

}  // namespace diffcause
