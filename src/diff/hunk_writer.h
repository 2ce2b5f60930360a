#pragma once

#include <functional>
#include <span>
#include <string>

#include "diff/edit.h"

namespace diffcause {

/// The lines of one side that hunks may show, counted from 0. They are rendered on demand.
struct LineSource {
  Range lines;
  /// Appends a line and its newline.
  std::function<void(std::string& out, std::size_t line)> write;
};

/// Whether a line of the left and one of the right, which no edit covers, can be shown as one line of context.
using IsContext = std::function<bool(std::size_t left, std::size_t right)>;

/// Writes `edits` as the hunks of a unified diff.
std::string write_hunks(const LineSource& left, const LineSource& right, std::span<const Edit> edits,
                        std::size_t context, const IsContext& is_context);

}  // namespace diffcause
