// RISC-V. Instructions are two or four bytes. `auipc`, or `lui` in a program at a fixed address, gives the high 20 bits
// of an address, and an `addi`, load, store or `jalr` the rest. Linkers shorten some of these to count from gp.

#include "formats/code/walk.h"

namespace diffcause {
namespace {

using enum Step::Flow;

constexpr unsigned return_address = 1;
constexpr unsigned stack_pointer = 2;
constexpr unsigned global_pointer = 3;

/// A signed distance whose bits are scattered from `top` down. `places` says where each belongs.
std::uint64_t gather(std::uint32_t word, unsigned top, std::initializer_list<unsigned> places) {
  std::uint64_t value = 0;
  for (const unsigned place : places) value |= std::uint64_t{bits(word, top--, 1)} << place;
  return sign_extend(value, *places.begin() + 1);
}

void load_upper(Walk& walk, unsigned reg, const Operand& high) {
  const Program& program = walk.code.program;
  const bool is_near = !program.sections.empty() && high.target + 0x800 > program.sections.front().address &&
                       high.target <= program.sections.back().end() + 0x800;
  program.is_fixed&& is_near ? walk.begin(reg, high, false) : walk.forget(reg);
}

Step decode_compressed(Walk& walk, std::uint32_t half) {
  const unsigned reg = bits(half, 7, 5);
  const unsigned source = bits(half, 2, 5);
  const auto jump_target = [&] { return walk.here() + gather(half, 12, {11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5}); };
  // In octal: the quadrant, and then the function.
  switch (bits(half, 0, 2) << 3U | bits(half, 13, 3)) {
    case 000:
    case 002:
    case 003: walk.forget(8 + bits(half, 2, 3)); break;
    case 011:
      if (walk.code.program.word_size == 4) return walk.go(call, 0x1ffc, jump_target());
      [[fallthrough]];
    case 010:
    case 012:
    case 020:
    case 022: walk.forget(reg); break;
    case 013:
      if (reg != stack_pointer)
        load_upper(walk, reg, walk.field(0x107c, sign_extend(bits(half, 12, 1) << 5U | source, 6) << 12U));
      break;
    case 014: walk.forget(8 + bits(half, 7, 3)); break;
    case 015: return walk.go(jump, 0x1ffc, jump_target());
    case 016:
    case 017:
      return walk.go(branch, 0x1c7c,
                     walk.here() + gather(bits(half, 10, 3) << 5U | source, 7, {8, 4, 3, 7, 6, 2, 1, 5}));
    case 023: walk.reload(reg, bits(half, 2, 3) << 6U | bits(half, 12, 1) << 5U | bits(half, 5, 2) << 3U); break;
    case 027: walk.spill(source, bits(half, 7, 3) << 6U | bits(half, 10, 3) << 3U); break;
    case 024:
      if (source == 0) return {bits(half, 12, 1) != 0 ? call : reg == return_address ? stop : computed_jump};
      bits(half, 12, 1) == 0 ? walk.copy(source, reg) : walk.forget(reg);
      break;
    default: break;
  }
  return {};
}

Step decode_full(Walk& walk, std::uint32_t word) {
  const unsigned destination = bits(word, 7, 5);
  const unsigned base = bits(word, 15, 5);
  const unsigned function = bits(word, 12, 3);
  const bool is_spill = base == stack_pointer && function == 3;
  const std::uint64_t upper = sign_extend(word & 0xfffff000, 32);
  Operand low = walk.field(0xfff00000, sign_extend(word >> 20U, 12));
  switch (bits(word, 0, 7)) {
    case 0x17: walk.begin(destination, walk.field(0xfffff000, walk.here() + upper), true); return {};
    case 0x37: load_upper(walk, destination, walk.field(0xfffff000, upper)); return {};
    case 0x6f:
      walk.forget(destination);
      return walk.go(
          destination == 0 ? jump : call, 0xfffff000,
          walk.here() + gather(word, 31, {20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 11, 19, 18, 17, 16, 15, 14, 13, 12}));
    case 0x63:
      return walk.go(
          branch, 0xfe000f80,
          walk.here() + gather(bits(word, 25, 7) << 5U | destination, 11, {12, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 11}));
    case 0x67: {
      low.use = destination == 0 ? Operand::Use::jump : Operand::Use::call;
      const std::optional<std::uint64_t> target = walk.finish(base, low);
      if (destination != 0) return {call};
      return {target ? jump : base == return_address ? stop : computed_jump, target.value_or(0)};
    }
    case 0x23:
    case 0x27: {  // stores
      const std::uint64_t distance = sign_extend(bits(word, 25, 7) << 5U | destination, 12);
      walk.finish(base, walk.field(0xfe000f80, distance));
      if (is_spill && bits(word, 2, 1) == 0) walk.spill(bits(word, 20, 5), distance);
      return {};
    }
    case 0x07: walk.finish(base, low); return {};
    case 0x03:
      walk.finish(base, low);
      is_spill ? walk.reload(destination, low.target) : walk.forget(destination);
      return {};
    case 0x13:
      if (destination == global_pointer) low.use = Operand::Use::base;
      if (function == 0) walk.finish(base, low);
      [[fallthrough]];
    case 0x1b:
    case 0x2f:
    case 0x33:
    case 0x3b:
    case 0x73: walk.forget(destination); return {};
    default: return {};
  }
}

}  // namespace

void scan_riscv(const Code& code, Scan& out) {
  Walk walk(code, out, 0x0ffc031c);
  if (code.program.global_pointer) walk.set(global_pointer, *code.program.global_pointer);
  walk.run(2, [&walk] {
    const std::uint32_t half = walk.number(walk.offset(), 2);
    if (half % 4 == 3) return decode_full(walk, walk.number(walk.offset()));
    Step step = decode_compressed(walk, half);
    step.size = 2;
    return step;
  });
}

}  // namespace diffcause
