#pragma once

#include <string_view>
#include <vector>

#include "diff/line_diff.h"
#include "formats/view.h"
#include "model/change.h"

namespace diffcause {

/// A view, and the text that it rendered.
struct ViewText {
  const View& view;
  std::string_view text;
};

/// The changes between two texts that differ, each with its line and its reading. `blocks` are those of their diff.
std::vector<Change> line_changes(const Sides<ViewText>& sides, const std::vector<LineBlock>& blocks, Kind kind);

}  // namespace diffcause
