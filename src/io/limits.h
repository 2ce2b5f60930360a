#pragma once

#include <cstdint>
#include <optional>

#include "io/bytes.h"

namespace diffcause {

/// What one comparison may use up, on both sides together. 0 is no limit.
struct Limits {
  /// Bytes that are unpacked. Without a value, the limit grows with the files that are read from disk.
  std::optional<std::uint64_t> expansion;
  std::uint64_t members = 20'000'000;
  /// Of the whole process, without mapped files.
  std::uint64_t memory = 0;
  /// Bytes in temporary files at one time.
  std::uint64_t temporary_space = std::uint64_t{64} * 1024 * mebibyte;
  /// Bytes in the diffs of the report.
  std::uint64_t diff_size = std::uint64_t{4} * 1024 * mebibyte;
};

}  // namespace diffcause
