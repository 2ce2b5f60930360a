#pragma once

#include <chrono>
#include <optional>

#include "io/errors.h"

namespace diffcause {

/// When the work must stop. Every loop that can run for long calls check() now and then.
class Deadline {
 public:
  static constexpr const char* message = "Timeout exceeded; details may be incomplete.";

  Deadline() = default;
  explicit Deadline(std::chrono::milliseconds from_now) : end_(std::chrono::steady_clock::now() + from_now) {}

  [[nodiscard]] bool passed() const { return end_ && std::chrono::steady_clock::now() >= *end_; }

  void check() const {
    if (passed()) throw LimitReached(message);
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> end_;
};

}  // namespace diffcause
