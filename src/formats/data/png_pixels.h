#pragma once

#include <cstdint>
#include <string>

#include "io/workspace.h"

namespace diffcause {

struct PngLayout {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  unsigned depth = 0;
  unsigned colour_type = 0;
  bool interlaced = false;
};

/// Lines that depend on the pixels alone, and not on how they were filtered, interlaced or deflated. A small image
/// is shown whole; a larger one as checksums of bands of rows and of columns, which frame whatever has changed.
std::string png_pixels_text(const PngLayout& layout, const Bytes& compressed, Workspace& workspace);

}  // namespace diffcause
