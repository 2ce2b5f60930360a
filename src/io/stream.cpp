#include "io/stream.h"

#include <algorithm>
#include <utility>

#include "io/errors.h"
#include "io/tasks.h"
#include "io/workspace.h"

namespace diffcause {
namespace {

class FunctionStream final : public Stream {
 public:
  explicit FunctionStream(std::function<Bytes()> next) : next_(std::move(next)) {}
  Bytes next() override { return next_(); }

 private:
  std::function<Bytes()> next_;
};

class ReadAhead final : public Stream {
 public:
  explicit ReadAhead(std::unique_ptr<Stream> source) : source_(std::move(source)) { start_next(); }

  Bytes next() override {
    task_.wait();
    Bytes chunk = std::exchange(ready_, {});
    if (!chunk.empty()) start_next();
    return chunk;
  }

 private:
  void start_next() {
    task_.run([this] { ready_ = source_->next(); });
  }

  std::unique_ptr<Stream> source_;
  Bytes ready_;
  TaskGroup task_;
};

}  // namespace

std::unique_ptr<Stream> stream_of(Bytes bytes) {
  return stream_from([bytes = std::move(bytes)]() mutable { return std::exchange(bytes, {}); });
}

std::unique_ptr<Stream> stream_from(std::function<Bytes()> next) {
  return std::make_unique<FunctionStream>(std::move(next));
}

std::unique_ptr<Stream> read_ahead(std::unique_ptr<Stream> stream) {
  return std::make_unique<ReadAhead>(std::move(stream));
}

bool StreamReader::refill() {
  if (used_ < chunk_.size()) return true;
  used_ = 0;
  chunk_ = {};
  if (!put_back_.empty()) {
    chunk_ = std::move(put_back_.back());
    put_back_.pop_back();
  } else if (stream_) {
    try {
      chunk_ = stream_->next();
    } catch (const BadInput& error) {
      damage_ = error.what();
    }
    if (chunk_.empty()) stream_.reset();
  }
  return !chunk_.empty();
}

Bytes StreamReader::take_from_chunk(std::uint64_t count) {
  const Bytes piece = chunk_.clamp(used_, count);
  // A mapped file is one huge chunk: let go of what lies behind, at each stride.
  constexpr std::size_t stride = 16 * mebibyte;
  if (used_ / stride != (used_ + piece.size()) / stride) {
    const std::size_t behind = std::min(used_, 4 * stride);
    chunk_.slice(used_ - behind, behind).release();
  }
  used_ += piece.size();
  position_ += piece.size();
  if (observer_) observer_(piece);
  return piece.as_file();
}

Bytes StreamReader::take(std::uint64_t count) {
  if (count == 0 || !refill()) return {};
  if (count <= chunk_.size() - used_) return take_from_chunk(count);
  Collector pieces(workspace_);
  while (pieces.size() < count && refill()) pieces.append(take_from_chunk(count - pieces.size()));
  return pieces.finish();
}

Bytes StreamReader::peek(std::size_t count) {
  if (!refill()) return {};
  if (count > chunk_.size() - used_) {
    auto observer = std::exchange(observer_, nullptr);
    const Bytes joined = take(count);
    observer_ = std::move(observer);
    position_ -= joined.size();
    if (used_ < chunk_.size()) put_back_.push_back(chunk_.from(used_));
    chunk_ = joined;
    used_ = 0;
  }
  return chunk_.clamp(used_, count).as_file();
}

}  // namespace diffcause
