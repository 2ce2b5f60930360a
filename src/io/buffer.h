#pragma once

#include <span>

#include "io/bytes.h"

namespace diffcause {

/// Uninitialised memory that is filled once and then shared as Bytes.
class Buffer : public Storage {
 public:
  explicit Buffer(std::size_t size);
  ~Buffer() override;

  [[nodiscard]] std::span<char> space() const { return space_; }

 private:
  std::span<char> space_;
};

/// The first `size` bytes of a buffer that will not be written again.
Bytes freeze(std::shared_ptr<const Buffer> buffer, std::size_t size);

}  // namespace diffcause
