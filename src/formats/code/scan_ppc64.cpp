// 64-bit PowerPC. Data is reached from r2, which points into the TOC: `addis` gives the high half of the distance, and
// an `addi`, load or store the low half. A function's global entry computes r2 from its own address in r12. POWER10
// adds instructions with a prefix, which count from themselves.

#include "formats/code/walk.h"

namespace diffcause {
namespace {

using enum Step::Flow;

constexpr unsigned stack_pointer = 1;
constexpr unsigned toc = 2;
constexpr unsigned entry_address = 12;

Step decode_prefixed(Walk& walk, std::uint32_t prefix) {
  const std::uint32_t suffix = walk.number(walk.offset() + 4);
  if ((prefix & 0xfd900000) == 0x04100000) {
    Operand operand = walk.field(
        0x3ffff, walk.here() + sign_extend(std::uint64_t{bits(prefix, 0, 18)} << 16U | bits(suffix, 0, 16), 34));
    operand.mask |= walk.field(0xffff, 0).mask << 32U;
    walk.add(operand);
  }
  walk.forget(bits(suffix, 21, 5));
  return {.size = 8};
}

/// The instructions with opcode 31, which work on registers alone.
void follow_registers(Walk& walk, std::uint32_t word) {
  const unsigned first = bits(word, 21, 5);
  const unsigned second = bits(word, 16, 5);
  const unsigned operation = bits(word, 1, 10);
  if (operation == 444 && first == bits(word, 11, 5)) {  // mr
    walk.copy(first, second);
    return;
  }
  switch (operation % 32) {
    case 8:
    case 9:
    case 10:
    case 11:
    case 15: walk.forget(first); break;  // arithmetic, isel
    case 19:
      if (operation == 339 || operation == 19) walk.forget(first);   // mfspr, mfcr
      if (operation == 51 || operation == 115) walk.forget(second);  // from a vector register
      break;
    case 20:
    case 21:
    case 23:
      if (operation < 512 && bits(operation, 7, 1) == 0) walk.forget(first);  // loads
      break;
    case 24:
    case 26:
    case 27:
    case 28: walk.forget(second); break;  // logic and shifts
    default: break;
  }
}

void follow_data(Walk& walk, std::uint32_t word) {
  const Program& program = walk.code.program;
  const unsigned opcode = word >> 26U;
  const unsigned first = bits(word, 21, 5);
  const unsigned base = bits(word, 16, 5);
  const auto finish = [&](std::uint32_t mask) {
    const Operand::Use use = opcode == 14 && first == toc ? Operand::Use::base : Operand::Use::data;
    if (base != 0) walk.finish(base, walk.field(mask, sign_extend(word & mask, 16), use));
  };
  const Operand high = walk.field(0xffff, sign_extend(word, 16) << 16U);
  if (opcode == 15 && base == 0 && first == toc && program.is_fixed) {  // lis
    walk.begin(toc, high, true);
  } else if (opcode == 15 && base != 0) {  // addis
    walk.extend(base, first, high, true);
  } else if (opcode == 14) {  // addi
    finish(0xffff);
    walk.forget(first);
  } else if (opcode >= 32 && opcode <= 55) {
    finish(0xffff);
    if (opcode < 44 && bits(opcode, 2, 1) == 0) walk.forget(first);
  } else if (opcode == 58 || opcode == 62) {  // ld, std
    finish(0xfffc);
    if (base == stack_pointer && first != toc && word % 4 == 0) {
      opcode == 58 ? walk.reload(first, sign_extend(word, 16)) : walk.spill(first, sign_extend(word, 16));
    } else if (opcode == 58) {
      walk.forget(first);
    }
  } else if (opcode == 57 || opcode == 61) {  // loads and stores of vectors
    finish(opcode == 61 && word % 4 == 1 ? 0xfff0 : 0xfffc);
  } else if (opcode == 31) {
    follow_registers(walk, word);
  } else if (opcode >= 20 && opcode <= 30) {  // logic and rotations
    walk.forget(base);
  } else if (opcode == 7 || opcode == 8 || opcode == 12 || opcode == 13 || opcode == 15) {
    walk.forget(first);
  }
  // Whatever restores r2, it gets the same value. Only between the two halves of the entry does it hold another.
  if (program.global_pointer && !walk.value(toc)) walk.set(toc, *program.global_pointer);
}

Step decode(Walk& walk) {
  const std::uint32_t word = walk.number(walk.offset());
  const bool links = word % 2 != 0;
  const bool is_relative = bits(word, 1, 1) == 0;
  const bool always = (bits(word, 21, 5) & 0x14U) == 0x14;
  const unsigned opcode = word >> 26U;
  if (opcode == 1) return decode_prefixed(walk, word);
  if (opcode == 18 && is_relative)
    return walk.go(links ? call : jump, 0x03fffffc, walk.here() + sign_extend(word & ~3U, 26));
  if (opcode == 16 && is_relative) return walk.go(branch, 0xfffc, walk.here() + sign_extend(word & ~3U, 16));
  if (opcode == 19 && bits(word, 1, 9) == 16) {  // to the link or the count register
    if (links) return {call};
    return {!always ? next : bits(word, 10, 1) != 0 ? computed_jump : stop};
  }
  follow_data(walk, word);
  return {};
}

}  // namespace

void scan_ppc64(const Code& code, Scan& out) {
  Walk walk(code, out, 0xffffeff6);
  if (code.program.global_pointer) walk.set(toc, *code.program.global_pointer);
  if (walk.number(0) >> 16U == 0x3c4c) walk.set(entry_address, code.address);
  walk.run(4, [&walk] {
    const Step step = decode(walk);
    if (walk.offset() == 0 && walk.number(0) >> 16U == 0x3c4c) walk.forget(entry_address);
    return step;
  });
}

}  // namespace diffcause
