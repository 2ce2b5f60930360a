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

/// A full disk is no fault of one input, and would spoil whatever comes next. It ends the run.
inline bool is_full_disk(const std::exception& error) {
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  const int code = failure != nullptr ? failure->code().value() : 0;
  return code == ENOSPC || code == EDQUOT || code == EFBIG;
}

}  // namespace diffcause
