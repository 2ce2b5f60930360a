#include "formats/code/scan.h"

#include <algorithm>

#include "formats/code/scanners.h"
#include "formats/code/walk.h"
#include "io/reader.h"

namespace diffcause {
namespace {

using namespace std::string_view_literals;

using Scanner = void (*)(const Code&, Scan&);

Scanner scanner_for(Machine machine) {
  switch (machine) {
    case Machine::x86: return scan_x86;
    case Machine::arm64: return scan_arm64;
    case Machine::arm: return scan_arm;
    case Machine::ppc64: return scan_ppc64;
    case Machine::riscv: return scan_riscv;
    case Machine::s390x: return scan_s390x;
    case Machine::loongarch: return scan_loongarch;
    case Machine::mips: return scan_mips;
    case Machine::wasm: return scan_wasm;
    case Machine::unknown: break;
  }
  return nullptr;
}

/// Only the spellings that tools write: any other no-op is somebody's change.
bool is_x86_filler(std::string_view instruction, bool is_32_bit) {
  constexpr auto fillers =
      std::to_array({"\x0f\x1f\0"sv, "\x0f\x1f\x40\0"sv, "\x0f\x1f\x44\0\0"sv, "\x0f\x1f\x80\0\0\0\0"sv,
                     "\x0f\x1f\x84\0\0\0\0\0"sv, "\x2e\x0f\x1f\x84\0\0\0\0\0"sv});
  constexpr auto old_fillers =
      std::to_array({"\x8d\x76\0"sv, "\x8d\x74\x26\0"sv, "\x8d\xb6\0\0\0\0"sv, "\x8d\xb4\x26\0\0\0\0"sv,
                     "\x8d\xbc\x27\0\0\0\0"sv, "\x2e\x8d\x74\x26\0"sv, "\x2e\x8d\xb4\x26\0\0\0\0"sv});
  instruction.remove_prefix(std::min(instruction.find_first_not_of('\x66'), instruction.size()));
  if (instruction.size() == 1) return instruction.front() == '\x90' || instruction.front() == '\xcc';
  return std::ranges::find(fillers, instruction) != fillers.end() ||
         (is_32_bit && std::ranges::count(old_fillers, instruction) != 0);
}

}  // namespace

bool can_scan(Machine machine) { return scanner_for(machine) != nullptr; }

Scan scan(const Code& code) {
  Scan out;
  scanner_for(code.program.machine)(code, out);
  if (code.program.word_size == 4 && code.program.machine != Machine::wasm) {
    for (Operand& operand : out.operands) operand.target &= UINT32_MAX;
  }
  return out;
}

bool is_filler(const Program& program, std::string_view instruction) {
  if (program.machine == Machine::x86) return is_x86_filler(instruction, program.word_size == 4);
  if (instruction.size() != 2 && instruction.size() != 4) return false;
  const std::uint64_t number =
      Reader(Bytes(nullptr, instruction), instruction_order(program)).number(instruction.size());
  const auto is = [&](std::size_t size, std::initializer_list<std::uint32_t> fillers) {
    return instruction.size() == size && std::ranges::count(fillers, number) != 0;
  };
  // The no-ops of assemblers, and the traps of lld.
  switch (program.machine) {
    case Machine::arm:
      return is(2, {0xbf00, 0x46c0, 0xd4d4}) || is(4, {0xe320f000, 0xe1a00000, 0x8000f3af, 0xd4d4d4d4});
    case Machine::arm64: return is(4, {0xd503201f, 0xd4d4d4d4});
    case Machine::ppc64: return is(4, {0x60000000, 0x60420000, 0x7fe00008});
    case Machine::riscv: return is(2, {0x0001}) || is(4, {0x00000013});
    case Machine::s390x: return is(2, {0x0707, 0x0700}) || is(4, {0x47000000});
    case Machine::loongarch: return is(4, {0x03400000, 0x002a0000});
    case Machine::mips: return is(4, {0x00200825, 0xefefefef, 0x04170001});
    default: return false;
  }
}

}  // namespace diffcause
