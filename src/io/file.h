#pragma once

// Files on disk. Everything here throws std::system_error, with the path as its text.

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/deadline.h"
#include "io/stream.h"

namespace diffcause {

/// Owns a file descriptor.
class Descriptor {
 public:
  /// Takes the result of open() or the like, and throws if that failed.
  Descriptor(int number, std::string name);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int number() const { return number_; }
  void write(std::string_view bytes) const;
  /// Maps the start for reading. The mapping outlives the descriptor, and keeps `companion` alive.
  [[nodiscard]] Bytes map(std::size_t size, std::shared_ptr<const void> companion = nullptr) const;
  /// Reads up to `size` bytes; fewer only at the end of the file.
  [[nodiscard]] Bytes read(std::size_t size) const;
  /// Reads what a pipe has ready, up to `size` bytes. Throws LimitReached if nothing has come by the deadline.
  [[nodiscard]] Bytes read_when_ready(std::size_t size, const Deadline& deadline) const;

  /// Throws errno, unless `succeeded`.
  void require(bool succeeded) const;

 private:
  int number_;
  std::string name_;
};

/// The content of a file or pipe. A large file comes as one mapped chunk. A pipe is waited for until `deadline`.
std::unique_ptr<Stream> open_file(const std::filesystem::path& path, const Deadline& deadline = {});

/// A temporary file without a name, so that nothing is left however the program ends. It only grows.
class SpillFile {
 public:
  /// The space that it takes is added to `total`, until it and all its mappings are gone.
  explicit SpillFile(std::shared_ptr<std::atomic<std::uint64_t>> total);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Long runs of zeros become holes.
  void append(const Bytes& bytes);
  void append_zeros(std::uint64_t count);
  /// Maps the first `size` bytes. What is appended later shows in the mapping too.
  [[nodiscard]] Bytes map(std::size_t size) const;

 private:
  struct Charge;

  Descriptor descriptor_;
  std::shared_ptr<Charge> charge_;
  std::uint64_t size_ = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> holes_;  ///< from start to end
};

}  // namespace diffcause
