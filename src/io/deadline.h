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

  /// Makes it pass now. `why` is a literal, and a whole sentence.
  void stop(const char* why) const {
    const char* none = nullptr;
    stopped_->compare_exchange_strong(none, why);
  }

  [[nodiscard]] bool passed() const {
    return *stopped_ != nullptr || (end_ && std::chrono::steady_clock::now() >= *end_);
  }

  void check() const {
    if (passed())
      throw LimitReached(*stopped_ != nullptr ? stopped_->load() : "Timeout exceeded; details may be incomplete.");
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> end_;
  std::shared_ptr<std::atomic<const char*>> stopped_ = std::make_shared<std::atomic<const char*>>();
};

}  // namespace diffcause
