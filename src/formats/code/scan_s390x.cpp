// IBM Z. The first two bits of an instruction give its length, and an address is one field that counts halfwords.

#include "formats/code/walk.h"

namespace diffcause {
namespace {

using enum Operand::Use;

Step decode(Walk& walk) {
  const std::uint32_t head = walk.number(walk.offset(), 2);
  const unsigned opcode = head >> 8U;
  const auto is_one_of = [](unsigned number, std::uint32_t set) { return bits(set, number, 1) != 0; };
  const unsigned minor = bits(head, 0, 4);
  const auto relative = [&](std::uint32_t size, Operand::Use use) {
    const std::uint64_t distance = sign_extend(walk.number(walk.offset() + 2, size), 8 * size);
    walk.add({walk.offset() + 2, use, UINT64_MAX >> (64 - 8 * size), walk.here() + 2 * distance});
  };
  if (opcode == 0xa7 && minor >= 4 && minor <= 7) {  // brc, bras, brct, brctg
    relative(2, minor == 5 ? call : jump);
  } else if (opcode == 0x84 || opcode == 0x85) {  // brxh, brxle
    relative(2, jump);
  } else if (opcode == 0xec) {  // compare and branch
    const std::string_view branches = "\x44\x45\x64\x65\x76\x77\x7c\x7d\x7e\x7f";
    if (branches.find(static_cast<char>(walk.number(walk.offset() + 5, 1))) != std::string_view::npos)
      relative(2, jump);
  } else if (opcode == 0xc0 && is_one_of(minor, 0x0031)) {  // larl, brcl, brasl
    relative(4, minor == 0 ? data : minor == 5 ? call : jump);
  } else if (opcode == 0xcc && minor == 6) {  // brcth
    relative(4, jump);
  } else if ((opcode == 0xc4 && is_one_of(minor, 0xf9f4)) ||
             (opcode == 0xc6 && is_one_of(minor, 0xf5f5))) {  // load, store, compare
    relative(4, data);
  }
  return {.size = opcode < 0x40 ? 2U : opcode < 0xc0 ? 4U : 6U};
}

}  // namespace

void scan_s390x(const Code& code, Scan& out) {
  Walk walk(code, out, 0);
  walk.run(2, [&walk] { return decode(walk); });
}

}  // namespace diffcause
