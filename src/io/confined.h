#pragma once

// Runs a program that is about to read an untrusted input: under limits, and inside bubblewrap where that works.

#include <chrono>
#include <string>
#include <vector>

#include "io/bytes.h"
#include "io/deadline.h"

namespace diffcause {

struct ProgramLimits {
  std::chrono::milliseconds time = std::chrono::minutes(5);
  std::uint64_t memory = std::uint64_t{4096} * mebibyte;
  std::size_t output = 256 * mebibyte;  ///< also of each file that it writes
};

struct NamedFile {
  std::string name;  ///< never one that an input chose
  Bytes content;
};

enum class Naming {
  hidden,    ///< in the output the folder becomes `.`, and the name of the first file `{}`
  verbatim,  ///< the output is data, and stays as it is
};

struct ProgramResult {
  std::string output;
  /// Empty if all went well; otherwise what follows the program's name in a sentence, such as `ran out of time`.
  std::string failure;
};

/// Whether bubblewrap is installed, and the system lets it isolate a program.
bool sandbox_works();

/// Runs `command`, which starts with a full path, in a private folder that holds `files`.
/// Throws LimitReached once `deadline` has passed.
ProgramResult run_confined(std::vector<std::string> command, const std::vector<NamedFile>& files, Naming naming,
                           const Deadline& deadline, const ProgramLimits& limits = {});

}  // namespace diffcause
