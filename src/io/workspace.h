#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "io/bytes.h"
#include "io/deadline.h"
#include "io/libmagic.h"
#include "io/limits.h"

namespace diffcause {

class SpillFile;

/// How much may be kept in memory before it goes to temporary files. Copies draw on the same budget.
struct MemoryBudget {
  MemoryBudget(std::size_t size = 160 * mebibyte) : limit(size) {}

  std::size_t limit;
  std::shared_ptr<std::atomic<std::size_t>> used = std::make_shared<std::atomic<std::size_t>>(0);
};

/// What all the tasks of one comparison share: its limits, the memory budget, and the temporary files behind it.
/// Every function is safe to call from any thread.
class Workspace {
 public:
  explicit Workspace(Deadline deadline = {}, MemoryBudget memory_budget = {}, Limits limits = {})
      : deadline_(std::move(deadline)), memory_budget_(std::move(memory_budget)), limits_(limits) {}

  [[nodiscard]] const Deadline& deadline() const { return deadline_; }
  [[nodiscard]] const Libmagic& libmagic() const { return libmagic_; }

  /// A copy that no longer holds on to the chunk it was sliced from: in memory if the budget allows, or else on disk.
  Bytes set_aside(const Bytes& bytes);

  /// A copy on disk of a finished diff, once the diffs are too large to keep in memory and if there is room for it.
  std::optional<Bytes> store_diff(std::string_view diff);

  void count_read(std::uint64_t size) { read_ += size; }
  /// These two throw LimitReached past their limits.
  void count_unpacked(std::uint64_t size);
  void count_member();
  /// Stops the deadline past its limit.
  void count_diff(std::uint64_t size);

  /// Throws LimitReached, for a limit that leaves something unread.
  [[noreturn]] void refuse(const std::string& why);
  /// Whether a limit or the deadline has left anything unread.
  [[nodiscard]] bool was_cut_short() const { return refused_ || deadline_.passed(); }

  /// How many bytes are in temporary files.
  [[nodiscard]] std::uint64_t spilled() const { return *spilled_; }

 private:
  friend class Collector;

  /// Small things share a file, since each would waste a mapping.
  struct Shelf {
    std::mutex mutex;
    std::shared_ptr<SpillFile> file;
    Bytes mapping;
  };

  Bytes put_on(Shelf& shelf, const Bytes& bytes);

  /// Joins `pieces` in a buffer that counts against the budget while it lives. Empty if that would exceed it.
  std::optional<Bytes> join_in_memory(std::span<const Bytes> pieces);

  /// Throws LimitReached if temporary files may not hold that much more.
  void spill(SpillFile& file, const Bytes& bytes);

  Deadline deadline_;
  Libmagic libmagic_;
  MemoryBudget memory_budget_;
  Limits limits_;
  std::atomic<bool> refused_ = false;
  std::atomic<std::uint64_t> read_ = 0;
  std::atomic<std::uint64_t> unpacked_ = 0;
  std::atomic<std::uint64_t> members_ = 0;
  std::atomic<std::uint64_t> diff_size_ = 0;
  std::shared_ptr<std::atomic<std::uint64_t>> spilled_ = std::make_shared<std::atomic<std::uint64_t>>(0);
  Shelf members_shelf_;
  Shelf diffs_shelf_;  ///< these stay to the end, and would keep the files of members from being freed
};

/// Joins pieces into one run of bytes: in memory while that is small and the budget allows, or else on disk.
class Collector {
 public:
  explicit Collector(Workspace& workspace) : workspace_(workspace) {}

  void append(Bytes piece);
  /// `count` zero bytes, which take no space on disk.
  void append_zeros(std::uint64_t count);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  Bytes finish();

 private:
  void spill();

  Workspace& workspace_;
  std::vector<Bytes> pieces_;
  std::shared_ptr<SpillFile> file_;
  std::uint64_t size_ = 0;
};

}  // namespace diffcause
