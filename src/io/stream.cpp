#include "io/stream.h"

#include <algorithm>
#include <deque>
#include <mutex>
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

/// Each task makes one chunk and starts the next, until enough are waiting. So a thread that is free always finds work.
class ReadAhead final : public Stream {
 public:
  explicit ReadAhead(std::unique_ptr<Stream> source) : source_(std::move(source)) {
    const std::scoped_lock lock(mutex_);
    start_next();
  }

  /// Lets the tasks run their course, so that how far the source got does not depend on their timing.
  ~ReadAhead() override {
    for (std::size_t index = 0; Slot* slot = slot_at(index); ++index) slot->task.reset();
  }

  Bytes next() override {
    Slot* const slot = slot_at(0);
    if (slot == nullptr) return {};
    slot->task->wait();
    slot->task.reset();
    Bytes chunk = std::move(slot->chunk);
    const std::scoped_lock lock(mutex_);
    slots_.pop_front();
    if (std::exchange(is_paused_, false)) start_next();
    return chunk;
  }

 private:
  static constexpr std::size_t most_chunks = 8;

  struct Slot {
    Bytes chunk;
    std::optional<TaskGroup> task{std::in_place};
  };

  Slot* slot_at(std::size_t index) {
    const std::scoped_lock lock(mutex_);
    return index < slots_.size() ? &slots_[index] : nullptr;
  }

  /// The mutex must be held.
  void start_next() {
    Slot& slot = slots_.emplace_back();
    slot.task->run([this, &slot] {
      slot.chunk = source_->next();
      if (slot.chunk.empty()) return;
      const std::scoped_lock lock(mutex_);
      is_paused_ = slots_.size() >= most_chunks;
      if (!is_paused_) start_next();
    });
  }

  std::unique_ptr<Stream> source_;
  std::mutex mutex_;
  std::deque<Slot> slots_;
  bool is_paused_ = false;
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
    put_back(joined);
  }
  return chunk_.clamp(used_, count).as_file();
}

bool StreamReader::gather(const std::function<std::uint64_t()>& count) {
  if (!gathered_) {
    still_to_gather_ = count();
    // A count may be wrong. What was joined in vain is joined again only if that doubles it, which bounds the copying.
    if (!stream_ || still_to_gather_ / 2 <= std::max(chunk_.size() - used_, mebibyte)) return false;
    gathered_ = std::make_shared<Collector>(workspace_);
  }
  if (refill()) {
    const Bytes piece = chunk_.clamp(used_, still_to_gather_);
    used_ += piece.size();
    still_to_gather_ -= piece.size();
    gathered_->append(piece);
    if (still_to_gather_ > 0) return true;
  }
  put_back(std::exchange(gathered_, nullptr)->finish());
  return false;
}

void StreamReader::put_back(Bytes joined) {
  if (used_ < chunk_.size()) put_back_.push_back(chunk_.from(used_));
  chunk_ = std::move(joined);
  used_ = 0;
}

}  // namespace diffcause
