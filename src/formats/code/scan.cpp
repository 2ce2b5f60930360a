#include "formats/code/scan.h"

#include <algorithm>

#include "formats/code/scanners.h"

namespace diffcause {
namespace {

using namespace std::string_view_literals;

using Scanner = void (*)(const Code&, Scan&);

Scanner scanner_for(Machine machine) {
  switch (machine) {
    case Machine::x86: return scan_x86;
    case Machine::arm64: return scan_arm64;
    default: return nullptr;
  }
}

/// Only the spellings that tools write: any other no-op is somebody's change.
bool is_x86_filler(std::string_view instruction, bool is_32_bit) {
  constexpr auto fillers = std::to_array({"\x90"sv, "\xcc"sv, "\x0f\x1f\0"sv, "\x0f\x1f\x40\0"sv, "\x0f\x1f\x44\0\0"sv, "\x0f\x1f\x80\0\0\0\0"sv,
                                          "\x0f\x1f\x84\0\0\0\0\0"sv, "\x2e\x0f\x1f\x84\0\0\0\0\0"sv});
  constexpr auto old_fillers = std::to_array({"\x8d\x76\0"sv, "\x8d\x74\x26\0"sv, "\x8d\xb6\0\0\0\0"sv, "\x8d\xb4\x26\0\0\0\0"sv});
  instruction.remove_prefix(std::min(instruction.find_first_not_of('\x66'), instruction.size()));
  return std::ranges::count(fillers, instruction) != 0 || (is_32_bit && std::ranges::count(old_fillers, instruction) != 0);
}

}  // namespace

bool can_scan(Machine machine) { return scanner_for(machine) != nullptr; }

Scan scan(const Code& code) {
  Scan out;
  scanner_for(code.program.machine)(code, out);
  return out;
}

bool is_filler(const Program& program, std::string_view instruction) {
  switch (program.machine) {
    case Machine::x86: return is_x86_filler(instruction, program.word_size == 4);
    case Machine::arm64: return instruction == "\x1f\x20\x03\xd5"sv || instruction == "\xd4\xd4\xd4\xd4"sv;
    default: return false;
  }
}

}  // namespace diffcause
