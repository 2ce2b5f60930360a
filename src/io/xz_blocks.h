#pragma once

// An xz stream ends with an index of its blocks, and each block can be decoded without the others.
// That is what lets one side of a package use several threads.

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "io/bytes.h"
#include "io/tasks.h"

namespace diffcause {

struct XzBlock {
  Bytes stored;  ///< header, data, padding and check
  std::uint64_t unpadded_size = 0;
  std::uint64_t decoded_size = 0;
  int check = 0;  ///< an lzma_check

  friend bool operator==(const XzBlock&, const XzBlock&) = default;
};

/// The blocks of `input`, if it is exactly one xz stream with a sound index; otherwise none.
std::vector<XzBlock> xz_blocks(const Bytes& input);

/// A block that a task is decoding. It allocates `decoded_size` bytes, so look at that first.
class PendingBlock {
 public:
  explicit PendingBlock(XzBlock block);

  /// Nothing if the block is damaged.
  std::optional<Bytes> wait();

 private:
  std::optional<Bytes> decoded_;
  TaskGroup task_;
};

/// The blocks that two streams store alike, in the same places. While the two are read in step, each is decoded once.
class SharedBlocks {
 public:
  /// Null if there are none.
  static std::shared_ptr<SharedBlocks> of(const Bytes& left, const Bytes& right);

  /// Starts decoding a block of either stream, unless the other has its twin at hand.
  std::shared_ptr<PendingBlock> start(const XzBlock& block, std::size_t index);

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::weak_ptr<PendingBlock>> twins_;  ///< by index
};

}  // namespace diffcause
