#include "compare/code/similar_functions.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <tuple>

namespace diffcause {
namespace {

/// Each byte is an instruction.
Function function_of(std::string_view bytes) {
  std::vector<std::uint32_t> starts(bytes.size());
  std::iota(starts.begin(), starts.end(), 0);
  return {.bytes = bytes, .starts = Starts(starts)};
}

double share_of(std::string left, std::string right) {
  std::ranges::sort(left);
  std::ranges::sort(right);
  std::string shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  return 2.0 * static_cast<double>(shared.size()) / static_cast<double>(left.size() + right.size() + 1);
}

bool may_pair(const Function& left, const Function& right) { return left.bytes.front() != right.bytes.front(); }

TEST(SimilarFunctions, AreRankedByTheInstructionsThatTheyShare) {
  std::mt19937 random(5);
  std::size_t found = 0;
  for (int round = 0; round < 100; ++round) {
    std::vector<std::string> texts(12);
    std::vector<Function> functions;
    for (std::string& text : texts) {
      std::generate_n(std::back_inserter(text), 1 + random() % 40, [&] { return static_cast<char>(random() % 30); });
      functions.push_back(function_of(text));
    }
    const Sides<std::span<Function>> sides{std::span(functions).first(5), std::span(functions).subspan(5)};
    std::vector<std::tuple<double, Function*, Function*>> wanted;
    for (Function& a : sides.left) {
      for (Function& b : sides.right) {
        const double share = share_of(std::string(a.bytes), std::string(b.bytes));
        if (share >= 0.3 && may_pair(a, b)) wanted.emplace_back(-share, &a, &b);
      }
    }
    std::ranges::sort(wanted);
    const auto is_same = [](const Sides<Function*>& pair, const auto& ranked) {
      return pair.left == std::get<1>(ranked) && pair.right == std::get<2>(ranked);
    };
    ASSERT_TRUE(std::ranges::equal(similar_functions(sides.left, sides.right, may_pair, {}), wanted, is_same));
    found += wanted.size();
  }
  EXPECT_GT(found, 500);
}

}  // namespace
}  // namespace diffcause
