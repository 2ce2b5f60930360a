#include "diff/anchors.h"

#include <algorithm>
#include <limits>

#include "diff/numbering.h"

namespace diffcause {

std::vector<Point> unique_matches(const std::vector<Sample>& left, const std::vector<Sample>& right) {
  constexpr std::size_t absent = std::numeric_limits<std::size_t>::max();
  constexpr std::size_t repeated = absent - 1;
  Numbering numbering(left.size());
  std::vector<Point> places;
  std::vector<std::uint64_t> hashes;
  for (const Sample& sample : left) {
    const std::size_t number = numbering.add(sample.hash, [&](std::size_t n) { return hashes[n] == sample.hash; });
    if (number < places.size()) {
      places[number].left = repeated;
    } else {
      places.push_back({sample.position, absent});
      hashes.push_back(sample.hash);
    }
  }
  for (const Sample& sample : right) {
    if (const auto number = numbering.find(sample.hash, [&](std::size_t n) { return hashes[n] == sample.hash; })) {
      std::size_t& place = places[*number].right;
      place = place == absent ? sample.position : repeated;
    }
  }
  std::erase_if(places, [](const Point& place) { return place.left >= repeated || place.right >= repeated; });
  return places;
}

std::vector<Point> longest_chain(const std::vector<Point>& matches) {
  // ends[n] is the match that ends a chain of n + 1 at the lowest right position.
  std::vector<std::size_t> ends;
  std::vector<std::size_t> previous(matches.size());
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const auto is_lower = [&](std::size_t end) { return matches[end].right < matches[i].right; };
    if (ends.empty() || is_lower(ends.back())) {
      if (!ends.empty()) previous[i] = ends.back();
      ends.push_back(i);
    } else {
      const auto place = std::ranges::partition_point(ends, is_lower);
      if (place != ends.begin()) previous[i] = *std::prev(place);
      *place = i;
    }
  }
  std::vector<Point> chain(ends.size());
  std::size_t link = ends.empty() ? 0 : ends.back();
  for (std::size_t n = chain.size(); n-- > 0; link = previous[link]) chain[n] = matches[link];
  return chain;
}

}  // namespace diffcause
