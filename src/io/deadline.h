#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "io/errors.h"

namespace diffcause {

/// When the work must stop: at the time-out, or once a limit on the whole of it is reached. Every loop that can run for
/// long calls check() now and then. Copies stop together.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(std::chrono::milliseconds from_now) : end_(std::chrono::steady_clock::now() + from_now) {}

  enum class Stop { none, memory, size_of_diffs };

  /// Makes it pass now. The first reason holds.
  void stop(Stop why) const {
    Stop none = Stop::none;
    stopped_->compare_exchange_strong(none, why);
  }
  [[nodiscard]] bool passed() const {
    return *stopped_ != Stop::none || (end_ && std::chrono::steady_clock::now() >= *end_);
  }
  void check() const {
    if (!passed()) return;
    if (*stopped_ == Stop::memory) throw MemoryLimitReached();
    throw LimitReached(*stopped_ == Stop::none
                           ? "Timeout exceeded; details may be incomplete."
                           : "The differences come to more than the limit; --max-diff-size raises it.");
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> end_;
  std::shared_ptr<std::atomic<Stop>> stopped_ = std::make_shared<std::atomic<Stop>>();
};

}  // namespace diffcause
