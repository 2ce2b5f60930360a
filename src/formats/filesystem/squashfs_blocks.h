#pragma once

// The compressed blocks of a SquashFS image: of metadata, of files, and the fragments that hold several files' ends.

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "io/reader.h"
#include "io/workspace.h"

namespace diffcause::squashfs {

struct Block {
  Bytes stored;
  bool is_compressed = false;
};

/// A run of metadata blocks, decoded.
struct Metadata {
  Bytes bytes;
  std::map<std::uint64_t, std::size_t> starts;  ///< from where a block is stored, to where it is in `bytes`

  /// A reference is the start of a block, shifted by 16 bits, and an offset in it.
  [[nodiscard]] Reader at(std::uint64_t reference) const;
};

class Blocks {
 public:
  Blocks(Bytes image, unsigned compressor, std::size_t block_size, Workspace& workspace)
      : image_(std::move(image)), compressor_(compressor), block_size_(block_size), workspace_(workspace) {}

  [[nodiscard]] std::string compressor_name() const;
  [[nodiscard]] std::size_t block_size() const { return block_size_; }

  /// `size_word` is the length, with a flag for blocks that are stored as they are.
  [[nodiscard]] Block data_block(std::uint64_t start, std::uint32_t size_word) const;
  [[nodiscard]] Bytes decode(const Block& block) const { return decode(block, block_size_); }
  [[nodiscard]] Metadata read_metadata(const Bytes& stored) const;
  /// Keeps the last few, since neighbouring files share them. Safe to call from any thread.
  Bytes decode_fragment(const Block& block);

 private:
  [[nodiscard]] Bytes decode(const Block& block, std::size_t limit) const;

  Bytes image_;
  unsigned compressor_;
  std::size_t block_size_;
  Workspace& workspace_;
  std::mutex mutex_;
  std::deque<std::pair<Block, Bytes>> recent_;
};

}  // namespace diffcause::squashfs
