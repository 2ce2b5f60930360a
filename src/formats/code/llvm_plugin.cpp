// This is built once for each of LLVM's targets, which TARGET_NAME names.

#include "formats/code/llvm_plugin.h"

#include <llvm-c/Target.h>

#include "io/plugin.h"

#define JOIN(NAME, PART) LLVMInitialize##NAME##PART()
#define INITIALIZE(NAME, PART) JOIN(NAME, PART)

namespace {

diffcause::LlvmPlugin register_target() noexcept {
  INITIALIZE(TARGET_NAME, TargetInfo);
  INITIALIZE(TARGET_NAME, TargetMC);
  INITIALIZE(TARGET_NAME, Disassembler);
  return {LLVMCreateDisasmCPUFeatures, LLVMSetDisasmOptions, LLVMDisasmInstruction, LLVMDisasmDispose};
}

}  // namespace

DIFFCAUSE_PLUGIN diffcause::LlvmPlugin diffcause_plugin = register_target();
