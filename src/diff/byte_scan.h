#pragma once

// Passes over bytes that may be huge. Each releases what it has read.

#include <algorithm>
#include <string>
#include <vector>

#include "diff/anchors.h"
#include "diff/edit.h"
#include "io/bytes.h"
#include "io/deadline.h"

namespace diffcause {

/// How many bytes a sample stands for.
constexpr std::size_t sample_size = 16;

inline Bytes part_of(const Bytes& bytes, Range range) { return bytes.slice(range.begin, range.size()); }
inline std::string_view view_of(const Bytes& bytes, Range range) {
  return bytes.view().substr(range.begin, range.size());
}

/// Follows a reader that moves forward, and releases the bytes that it has left behind.
class Sweeper {
 public:
  explicit Sweeper(Bytes bytes) : bytes_(std::move(bytes)) {}

  /// Tells whether it released anything, which is a good moment for other rare chores.
  bool reach(std::size_t position) {
    if (position < released_ + 8 * mebibyte) return false;
    bytes_.clamp(released_, position - released_).release();
    released_ = position;
    return true;
  }

  void go_back_to(std::size_t position) { released_ = std::min(released_, position); }

 private:
  Bytes bytes_;
  std::size_t released_ = 0;
};

/// `box` without the bytes at its start, and then at its end, that are equal on both sides.
Edit without_equal_ends(const Bytes& left, const Bytes& right, Edit box, const Deadline& deadline);

/// Samples about one position in `spacing`. The content chooses them, so a shift does not change which.
std::vector<Sample> sample_bytes(const Bytes& bytes, Range range, std::size_t spacing, const Deadline& deadline);

/// `N bytes left out, XXH128 HEX`: stands in for changed bytes, so that any change to them still shows.
std::string describe_left_out(const Bytes& bytes);

}  // namespace diffcause
