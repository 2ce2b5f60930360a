#pragma once

#include <chrono>

#include "formats/format.h"

namespace diffcause {

/// Follows a comparison as it goes. It is called from any thread, and in no fixed order.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  /// A pair of members is known of, and will be compared.
  virtual void found(const Member& left) = 0;
  /// `format` is empty if they were equal, or have none.
  virtual void finished(const Member& left, std::string_view format, std::chrono::duration<double> taken) = 0;

  /// Whether `differ` is to be called, which means that no archive can be read as a stream.
  [[nodiscard]] virtual bool wants_contents() const = 0;
  virtual void differ(const File& left, const File& right) = 0;
};

}  // namespace diffcause
