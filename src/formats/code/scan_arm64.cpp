// AArch64. Instructions are four bytes, little-endian. `adrp` gives the 4 KiB page of an address, and an `add`, load or
// store the rest.

#include "formats/code/walk.h"

namespace diffcause {
namespace {

using enum Step::Flow;

constexpr unsigned stack_pointer = 31;
constexpr unsigned frame_pointer = 29;

void load_or_store(Walk& walk, unsigned reg, unsigned base, std::uint64_t distance, bool loads, bool is_whole) {
  if (is_whole && (base == stack_pointer || (base == frame_pointer && !walk.value(base))) && reg != stack_pointer) {
    loads ? walk.reload(reg, distance, base == stack_pointer) : walk.spill(reg, distance, base == stack_pointer);
  } else if (loads) {
    walk.forget(reg);
  }
}

void follow_data(Walk& walk, std::uint32_t word) {
  const auto is = [word](std::uint32_t mask, std::uint32_t value) { return (word & mask) == value; };
  const unsigned destination = bits(word, 0, 5);
  const unsigned base = bits(word, 5, 5);
  const bool is_vector = bits(word, 26, 1) != 0;
  const std::uint64_t adr_distance = sign_extend(bits(word, 5, 19) << 2U | bits(word, 29, 2), 21);
  if (is(0x3b000000, 0x18000000)) {  // load of a literal
    walk.add(walk.field(0x00ffffe0, walk.here() + 4 * sign_extend(word >> 5U, 19)));
    if (!is_vector) walk.forget(destination);
  } else if (is(0x9f000000, 0x10000000)) {  // adr
    const Operand operand = walk.field(0x60ffffe0, walk.here() + adr_distance);
    // To get round an erratum of the Cortex-A53, linkers put it in the place of some `adrp`.
    if (operand.target % 0x1000 == 0 && walk.here() % 0x1000 >= 0xff8) {
      walk.begin(destination, operand, true);
    } else {
      walk.add(operand);
      walk.forget(destination);
    }
  } else if (is(0x9f000000, 0x90000000)) {  // adrp
    walk.begin(destination, walk.field(0x60ffffe0, (walk.here() >> 12U << 12U) + (adr_distance << 12U)), true);
  } else if (is(0xffc00000, 0x91000000)) {  // add
    walk.finish(base, walk.field(0x003ffc00, bits(word, 10, 12)));
    walk.forget(destination);
  } else if (is(0x3b000000, 0x39000000)) {  // load or store, with an offset that counts in its own size
    const unsigned scale = is_vector && bits(word, 23, 1) != 0 ? 4 : bits(word, 30, 2);
    const std::uint64_t distance = std::uint64_t{bits(word, 10, 12)} << scale;
    walk.finish(base, walk.field(0x003ffc00, distance));
    if (!is_vector) load_or_store(walk, destination, base, distance, bits(word, 22, 2) != 0, scale == 3);
  } else if (is(0x3e000000, 0x28000000)) {  // ldp, stp
    const std::uint64_t distance = 8 * sign_extend(word >> 15U, 7);
    const bool is_whole = is(0xc1800000, 0x81000000);
    load_or_store(walk, destination, base, distance, bits(word, 22, 1) != 0, is_whole);
    load_or_store(walk, bits(word, 10, 5), base, distance + 8, bits(word, 22, 1) != 0, is_whole);
  } else if (is(0xffe0ffe0, 0xaa0003e0)) {  // mov between registers
    walk.copy(bits(word, 16, 5), destination);
  } else if (is(0x0e000000, 0x08000000)) {  // any other load or store
    if (bits(word, 22, 2) != 0) walk.forget(destination);
  } else if (is(0x1fe00000, 0x1a400000)) {  // ccmp, which has flags where others have a destination
  } else if (is(0x1c000000, 0x10000000) || is(0x0e000000, 0x0a000000) || is(0xfff00000, 0xd5300000) ||
             is(0x7f27fc00, 0x1e260000) || is(0xbfe0fc00, 0x0e003c00)) {  // any other arithmetic, mrs, fmov, umov
    walk.forget(destination);
  }
}

Step decode(Walk& walk) {
  const std::uint32_t word = walk.number(walk.offset());
  const auto is = [word](std::uint32_t mask, std::uint32_t value) { return (word & mask) == value; };
  const auto go = [&](Step::Flow flow, unsigned low, unsigned count) {
    return walk.go(flow, ((1U << count) - 1) << low, walk.here() + 4 * sign_extend(word >> low, count));
  };
  if (is(0x7c000000, 0x14000000)) return go(bits(word, 31, 1) != 0 ? call : jump, 0, 26);
  if (is(0xff000000, 0x54000000) || is(0x7e000000, 0x34000000)) return go(branch, 5, 19);  // b.cond, cbz, cbnz
  if (is(0x7e000000, 0x36000000)) return go(branch, 5, 14);                                // tbz, tbnz
  if (is(0xfeff0000, 0xd61f0000)) return {bits(word, 5, 5) == 16 ? stop : computed_jump};
  if (is(0xfeff0000, 0xd63f0000)) return {call};
  if (is(0xfeff0000, 0xd65f0000) || is(0xffe0001f, 0xd4200000)) return {stop};  // ret, brk
  follow_data(walk, word);
  return {};
}

}  // namespace

void scan_arm64(const Code& code, Scan& out) {
  // Compilers keep values in any register across a call to a function that they know to spare it.
  Walk walk(code, out, 0x3ffcfffe);
  walk.run(4, [&walk] { return decode(walk); });
}

}  // namespace diffcause
