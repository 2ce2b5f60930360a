#pragma once

#include <string>
#include <string_view>

#include "io/file.h"

namespace diffcause {

/// A buffered output file; `-` is standard output. Everything throws std::system_error.
class Output {
 public:
  explicit Output(const std::string& path);

  [[nodiscard]] bool is_terminal() const;

  Output& operator<<(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= 64 * kibibyte) flush();
    return *this;
  }
  /// Must follow the last write, since a destructor could not report a full disk.
  void flush();
  /// The same, and it waits for a network file system to say whether it had room.
  void finish();

 private:
  Descriptor descriptor_;
  std::string buffer_;
};

}  // namespace diffcause
