#include "formats/code/effects.h"

#include <Zydis/Zydis.h>

#include <array>
#include <span>

#include "formats/code/scanners.h"
#include "io/reader.h"

namespace diffcause {
namespace {

using Flow = Effects::Flow;
using Type = Cell::Type;

constexpr std::uint32_t bit(std::optional<unsigned> reg) { return reg ? 1U << *reg : 0; }

class X86Effects {
 public:
  X86Effects(const Program& program, bool spells_address)
      : word_(static_cast<std::int64_t>(program.word_size)), spells_address_(spells_address) {}

  Effects of(std::string_view bytes) {
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, word_ == 8 ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     word_ == 8 ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes.data(), bytes.size(), &instruction_, operands_.data())))
      return {Flow::stop};
    switch (instruction_.meta.category) {
      case ZYDIS_CATEGORY_CALL: return {Flow::call};
      case ZYDIS_CATEGORY_UNCOND_BR: return {Flow::jump};
      case ZYDIS_CATEGORY_COND_BR: return {Flow::branch};
      case ZYDIS_CATEGORY_RET: return {Flow::leave};
      case ZYDIS_CATEGORY_INTERRUPT: return {Flow::stop};
      case ZYDIS_CATEGORY_NOP:
      case ZYDIS_CATEGORY_WIDENOP: return {};
      default: break;
    }
    if (is(ZYDIS_MNEMONIC_UD2) || is(ZYDIS_MNEMONIC_HLT)) return {Flow::stop};
    if (instruction_.operand_width < 32 || !add_moves()) add_registers();
    return std::move(effects_);
  }

 private:
  static constexpr unsigned stack_pointer = 4;
  static constexpr unsigned frame_pointer = 5;

  [[nodiscard]] bool is(ZydisMnemonic mnemonic) const { return instruction_.mnemonic == mnemonic; }

  static std::optional<unsigned> number_of(ZydisRegister reg) {
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return std::nullopt;
    return whole - ZYDIS_REGISTER_RAX;
  }

  Cell place_of(const ZydisDecodedOperand& operand) {
    if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
      return spells_address_ ? Cell{Type::address} : Cell{Type::number, operand.imm.value.s};
    if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER && number_of(operand.reg.value))
      return {Type::reg, *number_of(operand.reg.value)};
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) return {Type::memory, stack_pointer};
    const std::optional<unsigned> base = number_of(operand.mem.base);
    const bool is_indexed = operand.mem.index != ZYDIS_REGISTER_NONE;
    effects_.used |= bit(base) | bit(number_of(operand.mem.index));
    if (!is_indexed && base == stack_pointer) return {Type::stack, operand.mem.disp.value};
    if (!is_indexed && base == frame_pointer) return {Type::frame, operand.mem.disp.value};
    return spells_address_ ? Cell{Type::pointee} : Cell{Type::memory, base.value_or(stack_pointer)};
  }

  /// Tells whether the instruction does no more than move a value, or step a pointer.
  bool add_moves() {
    const ZydisDecodedOperand& first = operands_[0];
    const ZydisDecodedOperand& second = operands_[1];
    if (is(ZYDIS_MNEMONIC_MOV) || instruction_.meta.category == ZYDIS_CATEGORY_CMOV) {
      effects_.moves.push_back({place_of(first), place_of(second), !is(ZYDIS_MNEMONIC_MOV)});
    } else if (is(ZYDIS_MNEMONIC_LEA) && spells_address_) {
      effects_.moves.push_back({place_of(first), {Type::address}});
    } else if (is(ZYDIS_MNEMONIC_LEA) && second.mem.index == ZYDIS_REGISTER_NONE && number_of(second.mem.base)) {
      effects_.moves.push_back({place_of(first), {Type::reg, *number_of(second.mem.base)}});
    } else if (is(ZYDIS_MNEMONIC_PUSH)) {
      effects_.moves.push_back({{Type::stack, -word_}, place_of(first)});
      effects_.stack_after = -word_;
    } else if (is(ZYDIS_MNEMONIC_POP)) {
      effects_.moves.push_back({place_of(first), {Type::stack, 0}});
      effects_.stack_after = word_;
    } else if ((is(ZYDIS_MNEMONIC_ADD) || is(ZYDIS_MNEMONIC_SUB)) && first.type == ZYDIS_OPERAND_TYPE_REGISTER &&
               second.type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !spells_address_) {
      if (number_of(first.reg.value) == stack_pointer)
        effects_.stack_after = is(ZYDIS_MNEMONIC_ADD) ? second.imm.value.s : -second.imm.value.s;
    } else {
      return false;
    }
    return true;
  }

  void add_registers() {
    // To compare pointers, or to clear a register, does nothing with what they point to.
    const bool ignores_values = is(ZYDIS_MNEMONIC_TEST) || is(ZYDIS_MNEMONIC_CMP) ||
                                (is(ZYDIS_MNEMONIC_XOR) && operands_[0].type == operands_[1].type &&
                                 operands_[0].reg.value == operands_[1].reg.value);
    for (const ZydisDecodedOperand& operand : std::span(operands_).first(instruction_.operand_count)) {
      const Cell place = place_of(operand);
      if (place.type != Type::reg) continue;
      if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0 && !ignores_values) effects_.used |= bit(place.value);
      if ((operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0) effects_.overwritten |= bit(place.value);
    }
  }

  std::int64_t word_;
  bool spells_address_;
  ZydisDecodedInstruction instruction_{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands_{};
  Effects effects_;
};

constexpr unsigned arm64_stack_pointer = 31;
constexpr unsigned arm64_frame_pointer = 29;

std::int64_t signed_bits(std::uint32_t word, unsigned low, unsigned count) {
  return static_cast<std::int64_t>(sign_extend(word >> low, count));
}

/// A load or store of whole registers. `indexing` is 1 if the base changes afterwards, and 3 if it does before.
Effects arm64_transfer(std::uint32_t word, std::initializer_list<unsigned> registers, std::int64_t distance,
                       unsigned indexing, bool spells_address) {
  const unsigned base = bits(word, 5, 5);
  Effects effects{.used = bit(base)};
  if (indexing % 2 != 0) {
    if (base == arm64_stack_pointer) (indexing == 3 ? effects.stack_before : effects.stack_after) = distance;
    distance = 0;
  }
  for (const unsigned reg : registers) {
    const Cell memory = base == arm64_stack_pointer   ? Cell{Type::stack, distance}
                        : base == arm64_frame_pointer ? Cell{Type::frame, distance}
                        : spells_address              ? Cell{Type::pointee}
                                                      : Cell{Type::memory, base};
    const Cell value{Type::reg, reg};
    effects.moves.push_back(bits(word, 22, 1) != 0 ? Effects::Move{value, memory} : Effects::Move{memory, value});
    distance += 8;
  }
  return effects;
}

Effects arm64_effects(std::uint32_t word, bool spells_address) {
  const auto is = [word](std::uint32_t mask, std::uint32_t value) { return (word & mask) == value; };
  const unsigned target = bits(word, 0, 5);
  const unsigned first = bits(word, 5, 5);
  const unsigned second = bits(word, 16, 5);
  const Cell to{Type::reg, target};
  if (is(0xfc000000, 0x94000000) || is(0xfeff0000, 0xd63f0000)) return {Flow::call};
  if (is(0xfc000000, 0x14000000) || is(0xfeff0000, 0xd61f0000)) return {Flow::jump};
  if (is(0xff000000, 0x54000000) || is(0x7c000000, 0x34000000)) return {Flow::branch};
  if (is(0xfeff0000, 0xd65f0000)) return {Flow::leave};
  if (is(0xffe0001f, 0xd4200000)) return {Flow::stop};
  if (is(0xffff0000, 0xd5030000) || is(0x1fe00000, 0x1a400000)) return {};                  // hints, ccmp
  if (is(0x9f000000, 0x90000000)) return {.is_partial = true, .overwritten = bit(target)};  // adrp
  if (is(0x9f000000, 0x10000000) || (is(0xffc00000, 0x91000000) && spells_address))         // adr, add
    return {.moves = {{to, {Type::address}}}};
  if (is(0xbf800000, 0x91000000)) {  // add or sub of a constant
    if (target != arm64_stack_pointer || first != target) return {.moves = {{to, {Type::reg, first}}}};
    const std::int64_t amount = std::int64_t{bits(word, 10, 12)} << 12 * bits(word, 22, 1);
    return {.stack_after = bits(word, 30, 1) != 0 ? -amount : amount};
  }
  if (is(0x7fe00000, 0x52800000)) return {.moves = {{to, {Type::number, bits(word, 5, 16)}}}};  // movz
  if (is(0xffe0ffe0, 0xaa0003e0)) return {.moves = {{to, {Type::reg, second}}}};                // mov
  if (is(0xffe00c00, 0x9a800000))                                                               // csel
    return {.moves = {{to, {Type::reg, first}}, {to, {Type::reg, second}, true}}};
  if (is(0xff800000, 0xf9000000))  // ldr, str
    return arm64_transfer(word, {target}, std::int64_t{8} * bits(word, 10, 12), 0, spells_address);
  if (is(0xffa00000, 0xf8000000))  // ldur, stur, and those that change their base
    return arm64_transfer(word, {target}, signed_bits(word, 12, 9), bits(word, 10, 2), false);
  if (is(0xfe000000, 0xa8000000))  // ldp, stp
    return arm64_transfer(word, {target, bits(word, 10, 5)}, 8 * signed_bits(word, 15, 7), bits(word, 23, 2), false);
  const bool is_vector = bits(word, 26, 1) != 0;
  if (is(0x0a000000, 0x08000000)) {  // any other load or store
    const std::uint32_t value = is_vector ? 0 : bit(target);
    return bits(word, 22, 2) != 0 ? Effects{.used = bit(first), .overwritten = value}
                                  : Effects{.used = bit(first) | value};
  }
  if (is_vector) return {.used = is(0xffff0000, 0x9e670000) || is(0xffe08400, 0x4e000400) ? bit(first) : 0};
  if (target == arm64_stack_pointer) return {};                         // a comparison
  if (is(0x1f800000, 0x12800000)) return {.overwritten = bit(target)};  // other moves of a constant
  return {.used = bit(first) | (is(0x0e000000, 0x0a000000) ? bit(second) : 0), .overwritten = bit(target)};
}

}  // namespace

bool has_known_effects(Machine machine) { return machine == Machine::x86 || machine == Machine::arm64; }

Effects effects_of(const Program& program, std::string_view instruction, bool spells_address) {
  if (program.machine == Machine::x86) return X86Effects(program, spells_address).of(instruction);
  if (instruction.size() != 4) return {Flow::stop};
  return arm64_effects(Reader(Bytes(nullptr, instruction)).u32(), spells_address);
}

CallingConvention calling_convention(const Program& program) {
  if (program.machine == Machine::arm64) return {{0, 1, 2, 3, 4, 5, 6, 7}, 0, 0, 0x3ff80000};
  // The registers of x86 count ax, cx, dx, bx, sp, bp, si, di, r8 and on.
  if (program.word_size == 4) return {{}, 0, 4, 0xe8};
  if (program.is_for_windows) return {{1, 2, 8, 9}, 32, 8, 0xf0e8};
  return {{7, 6, 2, 1, 8, 9}, 0, 8, 0xf028};
}

}  // namespace diffcause
