#pragma once

// Places where two sequences very probably correspond. They cut a hard problem into easy ones.

#include <cstdint>
#include <vector>

namespace diffcause {

/// A position on each side.
struct Point {
  std::size_t left = 0;
  std::size_t right = 0;
};

/// A hash of what stands at a position.
struct Sample {
  std::uint64_t hash = 0;
  std::size_t position = 0;
};

/// Pairs the samples whose hash occurs exactly once on each side, in the order of `left`.
std::vector<Point> unique_matches(const std::vector<Sample>& left, const std::vector<Sample>& right);

/// The most `matches` that rise on the right as they do on the left.
std::vector<Point> longest_chain(const std::vector<Point>& matches);

}  // namespace diffcause
