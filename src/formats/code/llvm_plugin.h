#pragma once

#include <llvm-c/Disassembler.h>

namespace diffcause {

/// LLVM's disassembler for one target.
struct LlvmPlugin {
  decltype(&LLVMCreateDisasmCPUFeatures) create;
  decltype(&LLVMSetDisasmOptions) set_options;
  decltype(&LLVMDisasmInstruction) print;
  decltype(&LLVMDisasmDispose) dispose;
};

}  // namespace diffcause
