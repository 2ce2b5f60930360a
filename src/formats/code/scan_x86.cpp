// x86 and x86-64. Instructions have any length up to 15 bytes, so this one needs a real decoder. Zydis is some twenty
// times faster at that than LLVM.

#include <Zydis/Zydis.h>

#include "formats/code/scanners.h"

namespace diffcause {
namespace {

Operand field(std::size_t offset, unsigned size_in_bits, std::uint64_t target, Operand::Use use = Operand::Use::data) {
  return {static_cast<std::uint32_t>(offset), use, UINT64_MAX >> (64 - size_in_bits), target};
}

}  // namespace

void scan_x86(const Code& code, Scan& out) {
  const Program& program = code.program;
  const bool is_64_bit = program.word_size == 8;
  const std::uint64_t address_bits = is_64_bit ? UINT64_MAX : UINT32_MAX;
  const auto is_address = [&](std::uint64_t value, unsigned size) {
    return program.is_fixed && size >= 32 && program.section_at(value & address_bits) != nullptr;
  };
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32, is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);

  const std::span<const unsigned char> bytes = code.bytes.unsigned_view();
  ZydisDecodedInstruction instruction;
  for (std::size_t offset = 0; offset < bytes.size(); offset += instruction.length) {
    out.starts.push_back(offset);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, bytes.subspan(offset).data(), bytes.size() - offset, &instruction))) {
      out.data_starts.push_back(offset);
      instruction.length = 1;
      continue;
    }
    const auto& raw = instruction.raw;
    const std::uint64_t next = code.address + offset + instruction.length;
    const auto displacement = static_cast<std::uint64_t>(raw.disp.value);
    if (is_64_bit && raw.disp.size == 32 && raw.modrm.offset != 0 && raw.modrm.mod == 0 && raw.modrm.rm == 5) {
      out.operands.push_back(field(offset + raw.disp.offset, 32, next + displacement));
    } else if (is_address(displacement, raw.disp.size)) {
      out.operands.push_back(field(offset + raw.disp.offset, raw.disp.size, displacement & address_bits));
    }
    const auto& immediate = raw.imm[0];
    if (immediate.is_relative != 0) {
      const Operand::Use use = instruction.mnemonic == ZYDIS_MNEMONIC_CALL ? Operand::Use::call : Operand::Use::jump;
      out.operands.push_back(field(offset + immediate.offset, immediate.size, (next + immediate.value.u) & address_bits, use));
    } else if (is_address(immediate.value.u, immediate.size)) {
      out.operands.push_back(field(offset + immediate.offset, immediate.size, immediate.value.u & address_bits));
    }
  }
}

}  // namespace diffcause
