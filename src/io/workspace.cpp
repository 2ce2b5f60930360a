#include "io/workspace.h"

#include <algorithm>

#include "io/buffer.h"
#include "io/file.h"

namespace diffcause {
namespace {

constexpr std::size_t largest_join_in_memory = 32 * mebibyte;
constexpr std::size_t shared_file_size = 256 * mebibyte;

class BudgetedBuffer final : public Buffer {
 public:
  BudgetedBuffer(std::size_t size, std::shared_ptr<std::atomic<std::size_t>> used)
      : Buffer(size), used_(std::move(used)) {
    *used_ += size;
  }
  ~BudgetedBuffer() override { *used_ -= space().size(); }

 private:
  std::shared_ptr<std::atomic<std::size_t>> used_;
};

}  // namespace

std::optional<Bytes> Workspace::join_in_memory(std::span<const Bytes> pieces) {
  std::size_t size = 0;
  for (const Bytes& piece : pieces) size += piece.size();
  if (*memory_budget_.used + size > memory_budget_.limit) return std::nullopt;
  auto buffer = std::make_shared<BudgetedBuffer>(size, memory_budget_.used);
  for (std::span<char> rest = buffer->space(); const Bytes& piece : pieces)
    rest = rest.subspan(piece.view().copy(rest.data(), rest.size()));
  return freeze(std::move(buffer), size);
}

void Workspace::refuse(const std::string& why) {
  refused_ = true;
  throw LimitReached(why);
}

void Workspace::count_unpacked(std::uint64_t size) {
  // One layer of deflate expands at most a thousandfold.
  constexpr std::uint64_t always_allowed = std::uint64_t{4096} * mebibyte;
  constexpr std::uint64_t allowed_ratio = 2000;
  const std::uint64_t limit = limits_.expansion.value_or(always_allowed + allowed_ratio * read_);
  const std::uint64_t unpacked = unpacked_ += size;
  if (unpacked > limit && limit != 0) refuse("The inputs unpack to more than the limit; --max-expansion raises it.");
}

void Workspace::count_member() {
  if (++members_ > limits_.members && limits_.members != 0)
    refuse("The inputs have more members than the limit; --max-members raises it.");
}

void Workspace::count_diff(std::uint64_t size) {
  diff_size_ += size;
  if (diff_size_ > limits_.diff_size && limits_.diff_size != 0) deadline_.stop(Deadline::Stop::size_of_diffs);
}

void Workspace::spill(SpillFile& file, const Bytes& bytes) {
  for_each_window(bytes, [&](const Bytes& window) {
    deadline_.check();
    if (*spilled_ + window.size() > limits_.temporary_space && limits_.temporary_space != 0)
      refuse("It takes more temporary space than the limit; --max-temporary-space raises it.");
    file.append(window);
    return true;
  });
}

Bytes Workspace::set_aside(const Bytes& bytes) {
  // Anything larger is no slice of a chunk: it is mapped, or in a buffer of its own.
  if (bytes.size() > largest_join_in_memory) return bytes;
  if (bytes.empty()) return {};
  if (std::optional<Bytes> copy = join_in_memory({&bytes, 1})) return *std::move(copy);
  return put_on(members_shelf_, bytes);
}

std::optional<Bytes> Workspace::store_diff(std::string_view diff) {
  constexpr std::size_t smallest = kibibyte;
  // The members that are still to be compared need the space more.
  const bool has_room = limits_.temporary_space == 0 || *spilled_ + diff.size() <= limits_.temporary_space / 2;
  if (diff.size() < smallest || diff_size_ <= memory_budget_.limit / 32 || !has_room) return std::nullopt;
  try {
    return put_on(diffs_shelf_, Bytes(nullptr, diff));
  } catch (const std::runtime_error&) {
    // Neither a full disk nor the deadline may cost a diff that is finished.
    return std::nullopt;
  }
}

Bytes Workspace::put_on(Shelf& shelf, const Bytes& bytes) {
  const std::scoped_lock lock(shelf.mutex);
  if (!shelf.file || shelf.file->size() + bytes.size() > shelf.mapping.size()) {
    auto file = std::make_shared<SpillFile>(spilled_);
    shelf.mapping = file->map(std::max(shared_file_size, bytes.size()));
    shelf.file = std::move(file);
  }
  const std::uint64_t start = shelf.file->size();
  spill(*shelf.file, bytes);
  return shelf.mapping.slice(start, bytes.size()).as_file();
}

void Collector::append(Bytes piece) {
  if (piece.empty()) return;
  if (size_ > 0) workspace_.deadline().check();
  size_ += piece.size();
  pieces_.push_back(std::move(piece));
  if (file_ || (pieces_.size() > 1 && size_ > largest_join_in_memory)) spill();
}

void Collector::append_zeros(std::uint64_t count) {
  workspace_.count_unpacked(count);
  if (!file_ && count <= mebibyte) {
    append(Bytes(std::string(count, '\0')));
    return;
  }
  spill();
  file_->append_zeros(count);
  size_ += count;
}

void Collector::spill() {
  if (!file_) file_ = std::make_shared<SpillFile>(workspace_.spilled_);
  for (const Bytes& piece : pieces_) workspace_.spill(*file_, piece);
  pieces_.clear();
}

Bytes Collector::finish() {
  if (!file_) {
    if (pieces_.size() <= 1) return pieces_.empty() ? Bytes() : pieces_.front().as_file();
    if (std::optional<Bytes> joined = workspace_.join_in_memory(pieces_)) return *std::move(joined);
    spill();
  }
  return file_->map(size_);
}

}  // namespace diffcause
