#include "io/xz_blocks.h"

#include <lzma.h>

#include <algorithm>
#include <array>
#include <memory>

#include "io/buffer.h"

namespace diffcause {
namespace {

constexpr std::size_t edge_size = LZMA_STREAM_HEADER_SIZE;  // the header and the footer are equally long
constexpr std::uint64_t memory_limit = 256 * mebibyte;

struct EndIndex {
  void operator()(lzma_index* index) const { lzma_index_end(index, nullptr); }
};

std::unique_ptr<lzma_index, EndIndex> decode_index(const Bytes& bytes) {
  lzma_index* index = nullptr;
  std::uint64_t limit = memory_limit;
  std::size_t used = 0;
  const lzma_ret status =
      lzma_index_buffer_decode(&index, &limit, nullptr, bytes.unsigned_view().data(), &used, bytes.size());
  std::unique_ptr<lzma_index, EndIndex> owner(index);
  return status == LZMA_OK && used == bytes.size() ? std::move(owner) : nullptr;
}

std::optional<Bytes> decode(const XzBlock& block) {
  const std::span<const unsigned char> input = block.stored.unsigned_view();
  std::array<lzma_filter, LZMA_FILTERS_MAX + 1> filters{};
  lzma_block options{};
  options.version = 1;
  options.check = static_cast<lzma_check>(block.check);
  options.filters = filters.data();
  options.header_size = lzma_block_header_size_decode(block.stored.at(0));
  if (options.header_size > input.size() || lzma_block_header_decode(&options, nullptr, input.data()) != LZMA_OK) {
    return std::nullopt;
  }

  auto buffer = std::make_shared<Buffer>(block.decoded_size);
  std::size_t read = options.header_size;
  std::size_t written = 0;
  const bool sound = lzma_raw_decoder_memusage(filters.data()) <= memory_limit &&
                     lzma_block_compressed_size(&options, block.unpadded_size) == LZMA_OK &&
                     lzma_block_buffer_decode(&options, nullptr, input.data(), &read, input.size(),
                                              reinterpret_cast<std::uint8_t*>(buffer->space().data()), &written,
                                              block.decoded_size) == LZMA_OK;
  lzma_filters_free(filters.data(), nullptr);
  block.stored.release();
  if (!sound || written != block.decoded_size) return std::nullopt;
  return freeze(std::move(buffer), written);
}

}  // namespace

std::vector<XzBlock> xz_blocks(const Bytes& input) {
  lzma_stream_flags header{};
  lzma_stream_flags footer{};
  if (input.size() < 2 * edge_size || lzma_stream_header_decode(&header, input.unsigned_view().data()) != LZMA_OK ||
      lzma_stream_footer_decode(&footer, input.unsigned_view().last(edge_size).data()) != LZMA_OK ||
      lzma_stream_flags_compare(&header, &footer) != LZMA_OK || footer.backward_size > input.size() - 2 * edge_size) {
    return {};
  }
  const auto index = decode_index(input.slice(input.size() - edge_size - footer.backward_size, footer.backward_size));
  if (!index || lzma_index_stream_size(index.get()) != input.size()) return {};

  std::vector<XzBlock> blocks;
  lzma_index_iter entry;
  lzma_index_iter_init(&entry, index.get());
  while (lzma_index_iter_next(&entry, LZMA_INDEX_ITER_BLOCK) == 0) {
    blocks.push_back({input.slice(entry.block.compressed_file_offset, entry.block.total_size),
                      entry.block.unpadded_size, entry.block.uncompressed_size, header.check});
  }
  return blocks;
}

PendingBlock::PendingBlock(XzBlock block) {
  task_.run([this, stored = std::move(block)] { decoded_ = decode(stored); });
}

std::optional<Bytes> PendingBlock::wait() {
  task_.wait();
  return decoded_;
}

std::shared_ptr<SharedBlocks> SharedBlocks::of(const Bytes& left, const Bytes& right) {
  const std::vector<XzBlock> first = xz_blocks(left);
  const std::vector<XzBlock> second = xz_blocks(right);
  auto shared = std::make_shared<SharedBlocks>();
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    if (first[i] == second[i]) shared->twins_[i] = {};
    first[i].stored.release();
    second[i].stored.release();
  }
  return shared->twins_.empty() ? nullptr : shared;
}

std::shared_ptr<PendingBlock> SharedBlocks::start(const XzBlock& block, std::size_t index) {
  const std::scoped_lock lock(mutex_);
  const auto twin = twins_.find(index);
  std::shared_ptr<PendingBlock> pending = twin != twins_.end() ? twin->second.lock() : nullptr;
  if (!pending) pending = std::make_shared<PendingBlock>(block);
  if (twin != twins_.end()) twin->second = pending;
  return pending;
}

}  // namespace diffcause
