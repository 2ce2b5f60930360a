#pragma once

#include <cerrno>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace diffcause {

/// An input breaks the rules of its format. It costs one node of the report.
class BadInput : public std::runtime_error {
 public:
  explicit BadInput(const std::string& problem) : std::runtime_error(problem) {}
  BadInput(std::string_view problem, std::uint64_t offset)
      : std::runtime_error(std::string(problem) + " at offset " + std::to_string(offset)) {}
};

/// The time-out, a limit or a missing program stopped the work. The message is a whole sentence, for the report.
class LimitReached : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The limit on memory, which other work may have used up.
class MemoryLimitReached : public LimitReached {
 public:
  MemoryLimitReached() : LimitReached("It takes more memory than the limit; --max-memory raises it.") {}
};

/// A temporary file cannot be made.
class NoTemporaryFile : public std::system_error {
 public:
  explicit NoTemporaryFile(int number) : std::system_error(number, std::generic_category(), "temporary file") {}
};

inline int error_number_of(const std::exception& error) {
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr ? failure->code().value() : 0;
}

/// Whether the machine lacked something at that moment, so that the inputs are not at fault.
inline bool is_shortage(const std::exception& error) {
  const int code = error_number_of(error);
  return code == ENOMEM || code == EMFILE || code == ENFILE || code == EAGAIN || code == EIO || code == ESTALE ||
         dynamic_cast<const MemoryLimitReached*>(&error) != nullptr ||
         dynamic_cast<const NoTemporaryFile*>(&error) != nullptr;
}

/// A full disk is no fault of one input, and would spoil whatever comes next. It ends the run.
inline bool is_full_disk(const std::exception& error) {
  const int code = error_number_of(error);
  return code == ENOSPC || code == EDQUOT || code == EFBIG;
}

}  // namespace diffcause
