#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/bytes.h"

namespace diffcause {

class Collector;
class Workspace;

/// Bytes that can only be read forward, such as the output of a decompressor.
class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  /// The next chunk, of any size; an empty one is the end. Throws BadInput after the last readable chunk.
  virtual Bytes next() = 0;
};

/// A stream of one chunk.
std::unique_ptr<Stream> stream_of(Bytes bytes);
/// A stream whose chunks are what `next` returns.
std::unique_ptr<Stream> stream_from(std::function<Bytes()> next);
/// The same stream, with a few chunks made ahead on other threads.
std::unique_ptr<Stream> read_ahead(std::unique_ptr<Stream> stream);

/// Cuts a stream into the pieces that a parser asks for. A piece inside one chunk is not copied.
/// Damage in the stream counts as its end, so that what came before it is still compared.
class StreamReader {
 public:
  StreamReader(std::unique_ptr<Stream> stream, Workspace& workspace)
      : stream_(std::move(stream)), workspace_(workspace) {}

  /// The next `count` bytes, or all that are left if those are fewer.
  Bytes take(std::uint64_t count);
  Bytes take_rest() { return take(UINT64_MAX); }
  /// As much as is at hand without a copy; nothing at the end.
  Bytes take_chunk() { return refill() ? take_from_chunk(chunk_.size() - used_) : Bytes(); }
  /// What take(count) would return.
  Bytes peek(std::size_t count);
  /// Prepares for a long take, a chunk at a time, so that the caller can do other things in between. `count` is asked
  /// once, and says how much will be taken. While this returns true, nothing else may be called.
  bool gather(const std::function<std::uint64_t()>& count);

  /// Shows `observer` every byte that is taken from now on.
  void observe(std::function<void(const Bytes&)> observer) { observer_ = std::move(observer); }

  [[nodiscard]] std::uint64_t position() const { return position_; }
  /// What ended the stream early; empty if nothing has.
  [[nodiscard]] const std::string& damage() const { return damage_; }

 private:
  bool refill();
  Bytes take_from_chunk(std::uint64_t count);
  void put_back(Bytes joined);

  std::unique_ptr<Stream> stream_;
  Workspace& workspace_;
  Bytes chunk_;
  std::size_t used_ = 0;         ///< of `chunk_`
  std::vector<Bytes> put_back_;  ///< after a peek across chunks, what follows `chunk_`, last first
  std::shared_ptr<Collector> gathered_;
  std::uint64_t still_to_gather_ = 0;
  std::function<void(const Bytes&)> observer_;
  std::uint64_t position_ = 0;
  std::string damage_;
};

}  // namespace diffcause
