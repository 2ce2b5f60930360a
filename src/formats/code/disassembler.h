#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/code/program.h"

namespace diffcause {

struct LlvmPlugin;

/// Prints instructions, those of real machines by way of LLVM. Each thread needs its own.
class Disassembler {
 public:
  Disassembler(const Program& program, bool is_thumb);

  /// Nothing unless `instruction` is exactly one that LLVM knows, with any prefixes.
  std::optional<std::string> text(std::string_view instruction);

 private:
  std::size_t word_size_;
  const LlvmPlugin* llvm_ = nullptr;
  std::shared_ptr<void> context_;  ///< null for WebAssembly
};

}  // namespace diffcause
