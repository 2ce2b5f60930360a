#pragma once

// An xz stream ends with an index of its blocks, and each block can be decoded without the others.
// That is what lets one side of a package use several threads.

#include <cstdint>
#include <optional>
#include <vector>

#include "io/bytes.h"

namespace diffcause {

struct XzBlock {
  Bytes stored;  ///< header, data, padding and check
  std::uint64_t unpadded_size = 0;
  std::uint64_t decoded_size = 0;
  int check = 0;  ///< an lzma_check
};

/// The blocks of `input`, if it is exactly one xz stream with a sound index; otherwise none.
std::vector<XzBlock> xz_blocks(const Bytes& input);

/// Nothing if the block is damaged. It allocates `decoded_size` bytes, so look at that first.
std::optional<Bytes> decode(const XzBlock& block);

}  // namespace diffcause
