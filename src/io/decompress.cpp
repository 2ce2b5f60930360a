#include "io/decompress.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "io/buffer.h"
#include "io/decoder.h"
#include "io/errors.h"
#include "io/tasks.h"
#include "io/workspace.h"
#include "io/xz_blocks.h"

namespace diffcause {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t smallest_chunk = 16 * kibibyte;
// Larger ones fall out of the cache before they are read, and let one side get so far ahead that the other is left to
// finish on one thread.
constexpr std::size_t largest_chunk = 256 * kibibyte;
// xz -6, which Debian uses, writes blocks of 24 MiB.
constexpr std::size_t largest_parallel_block = 32 * mebibyte;
constexpr std::size_t most_blocks_ahead = 4;

/// Decodes from the front, a chunk at a time. This serves every codec, and has the last word on damage.
class SerialStream final : public Stream {
 public:
  SerialStream(Codec codec, const Bytes& input, std::shared_ptr<DecodeProgress> progress)
      : codec_(codec),
        input_(input),
        progress_(std::move(progress)),
        decoder_(make_decoder(codec)),
        chunk_size_(std::clamp(8 * input.size(), smallest_chunk, largest_chunk)) {
    *progress_ = {.frame_starts = {0}};
  }

  Bytes next() override {
    Bytes chunk = decoder_ ? fill_chunk() : Bytes();
    if (chunk.empty() && !error_.empty()) throw BadInput(error_, progress_->consumed);
    return chunk;
  }

 private:
  Bytes fill_chunk() {
    auto buffer = std::make_shared<Buffer>(std::exchange(chunk_size_, std::min(4 * chunk_size_, largest_chunk)));
    const std::size_t start = progress_->consumed;
    std::size_t filled = 0;
    while (decoder_ && filled < buffer->space().size()) {
      const Bytes input = input_.clamp(progress_->consumed, largest_chunk);
      const Decoder::Step step = decoder_->step(input.unsigned_view(), buffer->space().subspan(filled));
      progress_->consumed += step.consumed;
      filled += step.produced;
      if (!step.error.empty()) {
        stop(fmt::format("cannot decompress ({})", step.error));
      } else if (step.ended) {
        start_next_frame();
      } else if (step.consumed == 0 && step.produced == 0) {
        stop("the compressed data is cut short");
      }
    }
    // The system maps the pages around one that is read, so those some way back may have returned.
    const std::size_t behind = start - std::min(start, 4 * mebibyte);
    if (start / mebibyte != progress_->consumed / mebibyte)
      input_.slice(behind, progress_->consumed - behind).release();
    return freeze(std::move(buffer), filled);
  }

  void start_next_frame() {
    std::size_t next = progress_->consumed;
    // xz allows zeros, in fours, between streams.
    while (codec_ == Codec::xz && input_.has_at(next, "\0\0\0\0"sv)) next += 4;
    if (!starts_frame(codec_, input_.from(next))) {
      stop("");
      return;
    }
    progress_->consumed = next;
    progress_->frame_starts.push_back(next);
    decoder_ = make_decoder(codec_);
  }

  void stop(std::string error) {
    error_ = std::move(error);
    decoder_.reset();
    progress_->stopped = true;
  }

  Codec codec_;
  Bytes input_;
  std::shared_ptr<DecodeProgress> progress_;
  std::unique_ptr<Decoder> decoder_;
  std::size_t chunk_size_;
  std::string error_;
};

/// Decodes the blocks of an xz stream as tasks, a few ahead of the reader.
class ParallelXzStream final : public Stream {
 public:
  ParallelXzStream(Bytes input, std::vector<XzBlock> blocks, std::shared_ptr<DecodeProgress> progress,
                   std::shared_ptr<SharedBlocks> shared)
      : input_(std::move(input)),
        blocks_(std::move(blocks)),
        progress_(std::move(progress)),
        shared_(shared ? std::move(shared) : std::make_shared<SharedBlocks>()) {
    *progress_ = {.frame_starts = {0}};
    start_blocks();
  }

  Bytes next() override {
    if (serial_) return next_after_damage();
    if (ahead_.empty()) {
      progress_->consumed = input_.size();
      progress_->stopped = true;
      return {};
    }
    current_ = std::move(ahead_.front());
    ahead_.pop_front();
    std::optional<Bytes> chunk = current_->wait();
    if (!chunk) {
      ahead_.clear();
      serial_ = std::make_unique<SerialStream>(Codec::xz, input_, progress_);
      return next_after_damage();
    }
    start_blocks();
    delivered_ += chunk->size();
    return *std::move(chunk);
  }

 private:
  void start_blocks() {
    const std::size_t wanted = std::min(thread_count() / 2 + 1, most_blocks_ahead);
    for (; started_ < blocks_.size() && ahead_.size() < wanted; ++started_)
      ahead_.push_back(shared_->start(blocks_[started_], started_));
  }

  /// Starts over from the front, which yields the readable part of the damaged block and the place of the damage.
  Bytes next_after_damage() {
    for (Bytes chunk; !(chunk = serial_->next()).empty(); delivered_ -= chunk.size()) {
      if (chunk.size() > delivered_) return chunk.from(std::exchange(delivered_, 0));
    }
    return {};
  }

  Bytes input_;
  std::vector<XzBlock> blocks_;
  std::shared_ptr<DecodeProgress> progress_;
  std::size_t started_ = 0;
  std::uint64_t delivered_ = 0;
  std::shared_ptr<SharedBlocks> shared_;
  std::shared_ptr<PendingBlock> current_;  ///< kept for the other side, which may not have come to it yet
  std::deque<std::shared_ptr<PendingBlock>> ahead_;
  std::unique_ptr<Stream> serial_;
};

bool worth_decoding_in_parallel(const std::vector<XzBlock>& blocks) {
  return blocks.size() > 1 && std::ranges::all_of(blocks, [](const XzBlock& block) {
           return block.decoded_size > 0 && block.decoded_size <= largest_parallel_block;
         });
}

}  // namespace

bool starts_frame(Codec codec, const Bytes& bytes) {
  switch (codec) {
    case Codec::gzip: return bytes.starts_with("\x1f\x8b\x08");
    case Codec::xz:
      return bytes.starts_with(
          "\xfd"
          "7zXZ\0"sv);
    case Codec::zstd: return bytes.starts_with("\x28\xb5\x2f\xfd") || starts_skippable_frame(bytes);
    case Codec::bzip2:
      return bytes.starts_with("BZh") && (bytes.has_at(4, "1AY&SY") || bytes.has_at(4, "\x17rE8P\x90"));
    case Codec::lzip: return bytes.starts_with("LZIP\1") || bytes.starts_with("LZIP\0"sv);
    case Codec::lz4: return bytes.starts_with("\x04\x22\x4d\x18") || starts_skippable_frame(bytes);
    case Codec::lz4_legacy: return bytes.starts_with("\x02\x21\x4c\x18");
    case Codec::lzma:
    case Codec::zlib:
    case Codec::deflate: break;
  }
  return false;
}

bool starts_skippable_frame(const Bytes& bytes) { return bytes.has_at(1, "\x2a\x4d\x18") && bytes.at(0) >> 4U == 5; }

std::unique_ptr<Stream> decompress(Codec codec, const Bytes& input, std::shared_ptr<DecodeProgress> progress,
                                   std::shared_ptr<SharedBlocks> shared) {
  if (!progress) progress = std::make_shared<DecodeProgress>();
  // Two threads have work enough with a side each, and small chunks keep them busier than large blocks do.
  if (codec == Codec::xz && (shared || thread_count() > 2)) {
    if (std::vector<XzBlock> blocks = xz_blocks(input); worth_decoding_in_parallel(blocks)) {
      return std::make_unique<ParallelXzStream>(input, std::move(blocks), std::move(progress), std::move(shared));
    }
  }
  return read_ahead(std::make_unique<SerialStream>(codec, input, std::move(progress)));
}

Bytes decompress_all(Codec codec, const Bytes& input, Workspace& workspace, std::uint64_t limit) {
  StreamReader reader(std::make_unique<SerialStream>(codec, input, std::make_shared<DecodeProgress>()), workspace);
  Bytes output = reader.take(limit + 1);
  if (!reader.damage().empty()) throw BadInput(reader.damage());
  if (output.size() > limit)
    throw BadInput(fmt::format("compressed data expands beyond {} bytes", limit), input.offset());
  return output;
}

}  // namespace diffcause
