#include "compare/other_bytes.h"

#include <algorithm>

#include "compare/dumps.h"
#include "compare/failures.h"
#include "diff/edit.h"

namespace diffcause {

std::vector<Leftover> unclaimed(const Bytes& file, const std::vector<Bytes>& claims) {
  std::vector<Range> ranges;
  for (const Bytes& claim : claims) {
    const std::optional<std::size_t> start = file.offset_of(claim);
    if (start && !claim.empty()) ranges.push_back({*start, *start + claim.size()});
  }
  std::ranges::sort(ranges, {}, &Range::begin);

  std::vector<Leftover> gaps;
  std::size_t reached = 0;
  for (const Range& range : ranges) {
    // Zeros between parts are alignment, whose length the offsets and sizes of those parts already show.
    if (range.begin > reached) {
      Bytes gap = file.slice(reached, range.begin - reached);
      if (!gap.all_zero()) gaps.push_back({reached, std::move(gap)});
    }
    reached = std::max(reached, range.end);
  }
  gaps.push_back({reached, file.from(reached)});
  return gaps;
}

Difference compare_leftovers(std::vector<Leftover> left, std::vector<Leftover> right, const Scope& scope) {
  // The last of each side is its end, so those two pair whatever comes before them.
  const std::size_t count = std::max(left.size(), right.size());
  for (std::vector<Leftover>* side : {&left, &right}) {
    side->insert(side->end() - (side->empty() ? 0 : 1), count - side->size(), Leftover());
  }

  Difference node{.left_title = "other bytes", .right_title = "other bytes"};
  survive(node, [&] {
    for (std::size_t i = 0; i < count; ++i) {
      if (left[i].bytes == right[i].bytes) continue;
      const Kind kind = left[i].bytes.all_zero() && right[i].bytes.all_zero() ? Kind::serialization : Kind::content;
      compare_dumps({.bytes = left[i].bytes, .address = left[i].offset},
                    {.bytes = right[i].bytes, .address = right[i].offset}, kind, scope, node);
    }
  });
  return node;
}

}  // namespace diffcause
