#include "io/decoder.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <vector>

namespace diffcause {
namespace {

// A header may ask for a window of any size. This allows the largest that xz and zstd themselves can write.
constexpr int largest_window_log = 31;

/// Runs one step of a library that has zlib's four members, and tells how far it got.
template <typename State, typename Run>
Decoder::Step advance(State& state, std::span<const unsigned char> input, std::span<char> output, Run run) {
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<unsigned char*>(input.data()));
  state.avail_in = input.size();
  state.next_out = reinterpret_cast<decltype(state.next_out)>(output.data());
  state.avail_out = output.size();
  Decoder::Step step;
  run(step);
  step.consumed = input.size() - state.avail_in;
  step.produced = output.size() - state.avail_out;
  return step;
}

class ZlibDecoder final : public Decoder {
 public:
  explicit ZlibDecoder(int window_bits) {
    if (inflateInit2(&state_, window_bits) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibDecoder() override { inflateEnd(&state_); }

  Step step(std::span<const unsigned char> input, std::span<char> output) override {
    return advance(state_, input, output, [this](Step& step) {
      const int status = inflate(&state_, Z_NO_FLUSH);
      step.ended = status == Z_STREAM_END;
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        step.error = state_.msg != nullptr ? state_.msg : zError(status);
      }
    });
  }

 private:
  z_stream state_{};
};

/// ISA-L is several times as fast as zlib. It reads a few bytes ahead, so it can tell where a stream ends only if a
/// trailer as long as gzip's follows.
class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
  }

  Step step(std::span<const unsigned char> input, std::span<char> output) override {
    return advance(state_, input, output, [this](Step& step) {
      switch (isal_inflate(&state_)) {
        case ISAL_DECOMP_OK: step.ended = state_.block_state == ISAL_BLOCK_FINISH; break;
        case ISAL_INCORRECT_CHECKSUM: step.error = "incorrect checksum or length"; break;
        default: step.error = "corrupt data";
      }
    });
  }

 private:
  inflate_state state_{};
};

class LzmaDecoder final : public Decoder {
 public:
  explicit LzmaDecoder(Codec codec) {
    constexpr std::uint64_t limit = std::uint64_t{1} << largest_window_log;
    const lzma_ret status = codec == Codec::xz     ? lzma_stream_decoder(&state_, limit, 0)
                            : codec == Codec::lzip ? lzma_lzip_decoder(&state_, limit, 0)
                                                   : lzma_alone_decoder(&state_, limit);
    if (status != LZMA_OK) throw std::bad_alloc();
  }
  ~LzmaDecoder() override { lzma_end(&state_); }

  Step step(std::span<const unsigned char> input, std::span<char> output) override {
    return advance(state_, input, output, [this](Step& step) {
      switch (lzma_code(&state_, LZMA_RUN)) {
        case LZMA_STREAM_END: step.ended = true; break;
        case LZMA_OK:
        case LZMA_BUF_ERROR: break;
        case LZMA_MEM_ERROR:
        case LZMA_MEMLIMIT_ERROR: step.error = "the dictionary is too large"; break;
        case LZMA_OPTIONS_ERROR: step.error = "unsupported options"; break;
        default: step.error = "corrupt data";
      }
    });
  }

 private:
  lzma_stream state_{};
};

class Bzip2Decoder final : public Decoder {
 public:
  Bzip2Decoder() {
    if (BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&state_); }

  Step step(std::span<const unsigned char> input, std::span<char> output) override {
    return advance(state_, input, output, [this](Step& step) {
      const int status = BZ2_bzDecompress(&state_);
      step.ended = status == BZ_STREAM_END;
      if (status < 0) step.error = "corrupt data";
    });
  }

 private:
  bz_stream state_{};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    if (!state_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(state_.get(), ZSTD_d_windowLogMax, largest_window_log);
  }

  Step step(std::span<const unsigned char> input, std::span<char> output) override {
    // On an error zstd forgets what the same call wrote, so it gets a block's worth of room at a time.
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), std::min(output.size(), ZSTD_DStreamOutSize()), 0};
    const std::size_t status = ZSTD_decompressStream(state_.get(), &out, &in);
    return {in.pos, out.pos, status == 0, ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : ""};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Lz4Decoder final : public Decoder {
 public:
  Lz4Decoder() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&state_, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  }
  ~Lz4Decoder() override { LZ4F_freeDecompressionContext(state_); }

  Step step(std::span<const unsigned char> input, std::span<char> output) override {
    // On an error LZ4 forgets what the same call wrote, so it gets only the input that it asks for.
    Step step{std::min(input.size(), wanted_), output.size()};
    wanted_ = LZ4F_decompress(state_, output.data(), &step.produced, input.data(), &step.consumed, nullptr);
    if (LZ4F_isError(wanted_) != 0) return {.error = LZ4F_getErrorName(wanted_)};
    step.ended = wanted_ == 0;
    return step;
  }

 private:
  LZ4F_dctx* state_ = nullptr;
  std::size_t wanted_ = LZ4F_HEADER_SIZE_MIN;
};

/// The format of `lz4 -l`, which Linux uses: a signature, then blocks that each follow their length.
/// Nothing marks the end, so it ends where no block can start.
class LegacyLz4Decoder final : public Decoder {
 public:
  Step step(std::span<const unsigned char> input, std::span<char> output) override {
    if (!ready_.empty()) {
      const std::size_t count = std::min(ready_.size(), output.size());
      std::ranges::copy(ready_.first(count), output.begin());
      ready_ = ready_.subspan(count);
      return {.produced = count};
    }
    if (decoded_.empty()) {
      decoded_.resize(block_size);
      return {.consumed = std::min(input.size(), word_size)};
    }
    return missing_ == 0 ? start_block(input) : fill_block(input);
  }

 private:
  static constexpr std::size_t word_size = 4;
  static constexpr int block_size = 8 * mebibyte;

  Step start_block(std::span<const unsigned char> input) {
    if (input.size() <= word_size) return {.ended = true};
    for (std::size_t i = 0; i < word_size; ++i) missing_ |= std::size_t{input[i]} << (8 * i);
    if (missing_ == 0 || missing_ > LZ4_COMPRESSBOUND(block_size)) return {.ended = true};
    stored_.clear();
    return {.consumed = word_size};
  }

  Step fill_block(std::span<const unsigned char> input) {
    input = input.first(std::min(input.size(), missing_));
    stored_.insert(stored_.end(), input.begin(), input.end());
    missing_ -= input.size();
    if (missing_ > 0) return {.consumed = input.size()};
    const int size = LZ4_decompress_safe(stored_.data(), decoded_.data(), static_cast<int>(stored_.size()), block_size);
    if (size < 0) return {.error = "corrupt data"};
    ready_ = std::span(decoded_).first(size);
    return {.consumed = input.size()};
  }

  std::vector<char> stored_;
  std::size_t missing_ = 0;  ///< of the block in `stored_`
  std::vector<char> decoded_;
  std::span<const char> ready_;
};

}  // namespace

std::unique_ptr<Decoder> make_decoder(Codec codec) {
  switch (codec) {
    case Codec::gzip: return std::make_unique<GzipDecoder>();
    case Codec::zlib: return std::make_unique<ZlibDecoder>(MAX_WBITS);
    case Codec::deflate: return std::make_unique<ZlibDecoder>(-MAX_WBITS);
    case Codec::xz:
    case Codec::lzma:
    case Codec::lzip: return std::make_unique<LzmaDecoder>(codec);
    case Codec::lz4: return std::make_unique<Lz4Decoder>();
    case Codec::lz4_legacy: return std::make_unique<LegacyLz4Decoder>();
    case Codec::zstd: return std::make_unique<ZstdDecoder>();
    case Codec::bzip2: return std::make_unique<Bzip2Decoder>();
  }
  return nullptr;
}

}  // namespace diffcause
