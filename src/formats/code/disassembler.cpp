#include "formats/code/disassembler.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "formats/code/llvm_plugin.h"
#include "formats/code/wasm.h"
#include "io/plugin.h"
#include "io/text.h"

namespace diffcause {
namespace {

struct Target {
  const char* plugin;
  const char* triple = "";
  const char* cpu = "";
  const char* features = "";
};

/// LLVM's defaults know only the oldest processors.
Target target_for(const Program& program, bool is_thumb) {
  const bool wide = program.word_size == 8;
  const bool big = program.byte_order == std::endian::big;
  switch (program.machine) {
    case Machine::x86: return {"X86", wide ? "x86_64" : "i386"};
    case Machine::arm: return {"ARM", is_thumb ? "thumbv8a" : "armv8a", "", "+neon,+crypto,+crc"};
    case Machine::arm64: return {"AArch64", "aarch64", "", "+all"};
    case Machine::ppc64: return {"PowerPC", big ? "powerpc64" : "powerpc64le", "future"};
    case Machine::riscv:
      return {"RISCV", wide ? "riscv64" : "riscv32", "", "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbs,+zicond,+zcb"};
    case Machine::s390x: return {"SystemZ", "s390x", "z16"};
    case Machine::loongarch: return {"LoongArch", "loongarch64", "", "+d,+lsx,+lasx"};
    case Machine::mips:
      return wide ? Target{"Mips", big ? "mips64" : "mips64el", "mips64r2"}
                  : Target{"Mips", big ? "mips" : "mipsel", "mips32r2"};
    case Machine::wasm:
    case Machine::unknown: break;
  }
  return {""};
}

}  // namespace

Disassembler::Disassembler(const Program& program, bool is_thumb) : word_size_(program.word_size) {
  if (program.machine == Machine::wasm) return;
  const Target target = target_for(program, is_thumb);
  llvm_ = &plugin<LlvmPlugin>(target.plugin);
  void* context = llvm_->create(target.triple, target.cpu, target.features, nullptr, 0, nullptr, nullptr);
  if (context == nullptr) throw std::runtime_error("LLVM has no disassembler for this machine");
  context_.reset(context, llvm_->dispose);
  llvm_->set_options(context, LLVMDisassembler_Option_PrintImmHex);
}

std::optional<std::string> Disassembler::text(std::string_view instruction) {
  std::string text;
  if (!context_) {
    Reader reader(Bytes(nullptr, instruction));
    wasm::read_instruction(reader, {word_size_, true}, &text);
    return text;
  }
  std::vector<std::uint8_t> bytes(instruction.begin(), instruction.end());
  // LLVM takes some x86 prefixes for instructions of their own.
  for (std::span<std::uint8_t> rest = bytes; !rest.empty();) {
    std::array<char, 256> printed{};
    const std::size_t size = llvm_->print(context_.get(), rest.data(), rest.size(), 0, printed.data(), printed.size());
    if (size == 0) return std::nullopt;
    text.append(text.empty() ? "" : " ").append(trim(printed.data()));
    rest = rest.subspan(size);
  }
  std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  return text;
}

}  // namespace diffcause
