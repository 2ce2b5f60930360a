#include "formats/filesystem/squashfs_blocks.h"

#include <lz4.h>
#include <lzma.h>

#include <array>

#include "io/decompress.h"
#include "io/errors.h"
#include "io/lzo.h"

namespace diffcause::squashfs {
namespace {

enum Compressor : unsigned { gzip = 1, lzma, lzo, xz, lz4, zstd };

constexpr std::size_t metadata_block_size = 8 * kibibyte;
constexpr std::size_t fragments_kept = 16;

Bytes decode_lz4(const Bytes& stored, std::size_t limit) {
  std::string output(limit, '\0');
  const std::span<const char> input = stored.view();
  const int size =
      LZ4_decompress_safe(input.data(), output.data(), static_cast<int>(input.size()), static_cast<int>(limit));
  if (size < 0) throw BadInput("an LZ4 block is damaged", stored.offset());
  output.resize(static_cast<std::size_t>(size));
  return Bytes(std::move(output));
}

Bytes decode_lzma(const Bytes& stored, std::size_t limit) {
  std::vector<std::uint8_t> output(limit + 1);
  lzma_stream state = LZMA_STREAM_INIT;
  if (lzma_alone_decoder(&state, 128 * mebibyte) != LZMA_OK) throw std::bad_alloc();
  state.next_in = stored.unsigned_view().data();
  state.avail_in = stored.size();
  state.next_out = output.data();
  state.avail_out = output.size();
  const lzma_ret result = lzma_code(&state, LZMA_FINISH);
  output.resize(state.total_out);
  lzma_end(&state);
  if (result != LZMA_STREAM_END || output.size() > limit) throw BadInput("an LZMA block is damaged", stored.offset());
  return Bytes(std::string(output.begin(), output.end()));
}

}  // namespace

Reader Metadata::at(std::uint64_t reference) const {
  const auto block = starts.find(reference >> 16U);
  if (block == starts.end()) throw BadInput("a reference leads to no block of metadata");
  return Reader(bytes).seek(block->second + (reference & 0xffffU));
}

std::string Blocks::compressor_name() const {
  constexpr std::array names = {"gzip", "lzma", "lzo", "xz", "lz4", "zstd"};
  return compressor_ - 1 < names.size() ? names.at(compressor_ - 1) : std::to_string(compressor_);
}

Block Blocks::data_block(std::uint64_t start, std::uint32_t size_word) const {
  constexpr std::uint32_t uncompressed = 1U << 24U;
  if ((size_word & ~uncompressed) > block_size_) throw BadInput("a block is too large", start);
  return {image_.slice(start, size_word & ~uncompressed), (size_word & uncompressed) == 0};
}

Bytes Blocks::decode(const Block& block, std::size_t limit) const {
  if (!block.is_compressed) return block.stored;
  // A copy lets go of the decompressor's buffer, which is far larger than a block.
  const auto with = [&](Codec codec) {
    return Bytes(std::string(decompress_all(codec, block.stored, workspace_, limit).view()));
  };
  switch (compressor_) {
    case gzip: return with(Codec::zlib);
    case xz: return with(Codec::xz);
    case zstd: return with(Codec::zstd);
    case lzo: return decode_lzo(block.stored, limit);
    case lz4: return decode_lz4(block.stored, limit);
    case lzma: return decode_lzma(block.stored, limit);
    default: throw BadInput("its compressor, " + compressor_name() + ", is not supported");
  }
}

Metadata Blocks::read_metadata(const Bytes& stored) const {
  constexpr unsigned uncompressed = 0x8000;
  Metadata metadata;
  Collector decoded(workspace_);
  for (Reader reader(stored); !reader.at_end();) {
    workspace_.deadline().check();
    metadata.starts.emplace(reader.position(), decoded.size());
    const unsigned header = reader.u16();
    decoded.append(decode({reader.bytes(header & ~uncompressed), (header & uncompressed) == 0}, metadata_block_size));
  }
  metadata.starts.emplace(stored.size(), decoded.size());
  metadata.bytes = decoded.finish();
  return metadata;
}

Bytes Blocks::decode_fragment(const Block& block) {
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [known, decoded] : recent_) {
      if (known.is_compressed == block.is_compressed && known.stored == block.stored) return decoded;
    }
  }
  Bytes decoded = decode(block);
  const std::scoped_lock lock(mutex_);
  recent_.emplace_front(block, decoded);
  if (recent_.size() > fragments_kept) recent_.pop_back();
  return decoded;
}

}  // namespace diffcause::squashfs
