#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "io/stream.h"

namespace diffcause {

class SharedBlocks;

enum class Codec { gzip, zlib, deflate, xz, zstd, bzip2, lzma, lzip, lz4, lz4_legacy };

/// How far a decompressor got. It may be read once its stream has ended or is destroyed.
struct DecodeProgress {
  std::vector<std::size_t> frame_starts;  ///< where each of the concatenated streams begins
  std::size_t consumed = 0;               ///< what follows is trailing data, or lies behind damage
  bool stopped = false;                   ///< it reached the end or damage, and was not merely abandoned
};

/// Whether `bytes` start with the signature of `codec`. Never, for the codecs that have none.
bool starts_frame(Codec codec, const Bytes& bytes);
/// Whether they start with a frame that zstd and LZ4 decoders step over, which can hold anything.
bool starts_skippable_frame(const Bytes& bytes);

/// Decompresses `input`, and any further streams of the same codec that follow it. It works ahead on other threads.
std::unique_ptr<Stream> decompress(Codec codec, const Bytes& input, std::shared_ptr<DecodeProgress> progress = nullptr,
                                   std::shared_ptr<SharedBlocks> shared = nullptr);

/// The whole output at once, made on this thread alone.
/// Throws BadInput if the input is damaged or expands to more than `limit` bytes.
Bytes decompress_all(Codec codec, const Bytes& input, Workspace& workspace, std::uint64_t limit = UINT64_MAX - 1);

}  // namespace diffcause
