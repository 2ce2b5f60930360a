#pragma once

// Child processes, started safely from a program that has threads. Everything throws std::system_error.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/file.h"

namespace diffcause {

struct Pipe {
  Pipe();

  std::optional<Descriptor> read_end;
  std::optional<Descriptor> write_end;
};

struct Launch {
  std::vector<std::string> arguments;  ///< the first is the full path of the program
  std::vector<std::string> environment;
  std::filesystem::path folder = "/";
  const Descriptor* input = nullptr;  ///< without one, /dev/null, where its standard error goes too
  const Descriptor* output = nullptr;
  std::uint64_t memory_limit = UINT64_MAX;
  std::uint64_t file_size_limit = UINT64_MAX;
  /// Otherwise it is killed when the thread that started it ends.
  bool outlives_us = false;
};

/// A program in a session and process group of its own, with none of our other descriptors.
class Process {
 public:
  explicit Process(Launch launch);
  /// Kills the whole group.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Once it has ended: its exit status, or 128 plus the signal that killed it.
  [[nodiscard]] std::optional<int> status() const;

 private:
  pid_t id_;
};

/// Looks in the absolute folders of PATH, and then where programs for administrators are kept.
std::optional<std::filesystem::path> find_program(std::string_view name);

}  // namespace diffcause
