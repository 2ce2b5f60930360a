#pragma once

// Assertions and loggers are called with `__FILE__`, then `__LINE__`, and often `__func__` before or after the line.
// A line that is added to a source file therefore changes every function below it. The name of the file among the
// arguments of a call shows which other argument is the line, and which names a function that has no symbol.

#include <set>
#include <span>
#include <string>

#include "compare/code/instructions.h"

namespace diffcause {

struct LoggerCalls {
  std::set<std::size_t> line_numbers;  ///< the instructions that load one
  std::string function_name;           ///< empty if no call tells it
};

/// `instructions` are `code`, that of `function`, as the report prints them, with strings in place of their addresses.
LoggerCalls read_logger_calls(const Program& program, const Function& function, const Instructions& code,
                              std::span<const std::string> instructions);

}  // namespace diffcause
