// LoongArch. Instructions are four bytes. `pcalau12i` gives the 4 KiB page of an address, and an `addi`, load or store
// the rest.

#include "formats/code/walk.h"

namespace diffcause {
namespace {

using enum Step::Flow;

constexpr unsigned return_address = 1;
constexpr unsigned stack_pointer = 3;

void follow_data(Walk& walk, std::uint32_t word) {
  const unsigned destination = bits(word, 0, 5);
  const unsigned base = bits(word, 5, 5);
  const std::uint64_t upper = sign_extend(word >> 5U, 20);
  const auto high = [&walk](std::uint64_t target) { return walk.field(0x01ffffe0, target); };
  switch (word >> 25U) {
    case 0x0c:
      walk.add(high(walk.here() + (upper << 2U)));
      walk.forget(destination);
      return;  // pcaddi
    case 0x0d: walk.begin(destination, high((walk.here() >> 12U << 12U) + (upper << 12U)), true); return;
    case 0x0e: walk.begin(destination, high(walk.here() + (upper << 12U)), true); return;  // pcaddu12i
    case 0x0f: walk.begin(destination, high(walk.here() + (upper << 18U)), true); return;  // pcaddu18i
    default: break;
  }
  const unsigned opcode = word >> 22U;
  const Operand low = walk.field(0x003ffc00, sign_extend(word >> 10U, 12));
  if (opcode == 0x00b || (opcode >= 0x0a0 && opcode <= 0x0b3)) walk.finish(base, low);  // addi.d, loads and stores
  const bool stores = (opcode >= 0x0a4 && opcode <= 0x0a7) || (word >> 24U & 0xfdU) == 0x25 || word >> 20U == 0x381;
  const bool is_float =
      (opcode >= 0x0ac && opcode <= 0x0b3) || (opcode == 0x004 && (word >> 12U) != 0x0114b) || word >> 28U == 7;
  if (base == stack_pointer && (opcode == 0x0a3 || opcode == 0x0a7)) {
    stores ? walk.spill(destination, low.target) : walk.reload(destination, low.target);
  } else if (word >> 10U == 0x540) {  // move
    walk.copy(base, destination);
  } else if (!stores && !is_float) {
    walk.forget(destination);
  }
}

Step decode(Walk& walk) {
  const std::uint32_t word = walk.number(walk.offset());
  const unsigned opcode = word >> 26U;
  // The high bits of a distance, if it has any, stand at the low end.
  const auto distance = [word](unsigned high) {
    return 4 * sign_extend(bits(word, 0, high) << 16U | bits(word, 10, 16), 16 + high);
  };
  const auto go = [&](Step::Flow flow, unsigned high) {
    return walk.go(flow, 0x03fffc00 | ((1U << high) - 1), walk.here() + distance(high));
  };
  if (opcode >= 0x10 && opcode <= 0x12) return go(branch, 5);
  if (opcode == 0x14 || opcode == 0x15) return go(opcode == 0x14 ? jump : call, 10);
  if (opcode >= 0x16 && opcode <= 0x1b) return go(branch, 0);
  if (opcode == 0x13) {  // jirl
    const bool links = bits(word, 0, 5) != 0;
    const bool is_known = walk.finish(bits(word, 5, 5), walk.field(0x03fffc00, distance(0),
                                                                   links ? Operand::Use::call : Operand::Use::jump))
                              .has_value();
    return {links ? call : is_known || bits(word, 5, 5) == return_address ? stop : computed_jump};
  }
  follow_data(walk, word);
  return {};
}

}  // namespace

void scan_loongarch(const Code& code, Scan& out) {
  Walk walk(code, out, 0xffc00000);
  walk.run(4, [&walk] { return decode(walk); });
}

}  // namespace diffcause
