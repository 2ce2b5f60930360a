// 32-bit ARM, with its two instruction sets: ARM, of four bytes each, and Thumb, of two or four. A number is loaded
// from a pool of literals amid the code, or built by `movw` and `movt`. It becomes an address when pc or the address of
// the GOT is added to it. Since nothing else makes it one, there is no need to know all that overwrites a register.

#include <algorithm>
#include <bit>
#include <set>

#include "formats/code/walk.h"

namespace diffcause {
namespace {

using enum Step::Flow;

constexpr unsigned scratch = 12;
constexpr unsigned stack_pointer = 13;
constexpr unsigned link_register = 14;
constexpr unsigned program_counter = 15;

class ArmScanner {
 public:
  ArmScanner(const Code& code, Scan& out) : walk_(code, out, 0x0ff0), code_(code) {}

  void run() {
    walk_.run(code_.is_thumb ? 2 : 4, [this] {
      const std::uint32_t half = walk_.number(walk_.offset(), 2);
      const bool is_narrow = code_.is_thumb && half < 0xe800;
      word_ = is_narrow ? half : walk_.number(walk_.offset());
      Step step = is_narrow ? decode_narrow() : code_.is_thumb ? decode_wide() : decode_arm();
      step.size = is_narrow ? 2 : 4;
      if (code_.is_thumb ? conditional_.contains(walk_.offset()) : word_ >> 28U < 0xe)
        step.flow = step.flow == jump || step.flow == branch ? branch : next;
      return step;
    });
  }

 private:
  [[nodiscard]] bool is(std::uint32_t mask, std::uint32_t value) const { return (word_ & mask) == value; }
  [[nodiscard]] std::uint32_t at(unsigned low, unsigned count) const { return bits(word_, low, count); }
  [[nodiscard]] std::uint64_t pc() const { return walk_.here() + (code_.is_thumb ? 4 : 8); }
  [[nodiscard]] std::uint64_t from_pc(bool adds, std::uint64_t distance) const {
    return pc() / 4 * 4 + (adds ? distance : -distance);
  }
  [[nodiscard]] bool is_absolute(std::uint64_t number) const {
    return code_.program.is_fixed && code_.program.section_at(number) != nullptr;
  }
  [[nodiscard]] bool is_inside(std::uint64_t address) const { return address - code_.address < code_.bytes.size(); }

  void refer_to_pool(std::uint32_t mask, std::uint64_t address, std::uint32_t words) {
    walk_.add(walk_.field(mask, address));
    for (std::uint64_t i = 0; i < words; ++i) walk_.mark_data(address + 4 * i, 4);
  }

  Step load_literal(unsigned reg, std::uint32_t mask, std::uint64_t address) {
    refer_to_pool(mask, address, 1);
    const std::uint32_t number = walk_.number(address - code_.address);
    const Operand literal{static_cast<std::uint32_t>(address - code_.address), Operand::Use::data, UINT32_MAX, number};
    is_inside(address + 3) && is_inside(address) ? walk_.begin(reg, literal, is_absolute(number)) : walk_.forget(reg);
    return {reg == program_counter ? stop : next};
  }

  void move_half(unsigned reg, bool is_top, std::uint32_t mask, std::uint64_t half) {
    if (is_top) {
      walk_.extend(reg, reg, walk_.field(mask, half << 16U), is_absolute(walk_.value(reg).value_or(0) + (half << 16U)));
    } else {
      walk_.begin(reg, walk_.field(mask, half), false);
    }
  }

  void add_pc(unsigned from, unsigned to) {
    const std::optional<std::uint64_t> sum =
        walk_.value(from) != code_.program.global_pointer ? walk_.finish(from, {.target = pc()}) : std::nullopt;
    sum&& sum == code_.program.global_pointer ? walk_.set(to, *sum) : walk_.forget(to);
  }

  void load_indexed(unsigned reg, unsigned base, unsigned index) {
    const std::optional<std::uint64_t> got = code_.program.global_pointer;
    if (walk_.value(index) == got) std::swap(base, index);
    if (got && walk_.value(base) == got && walk_.value(index)) {
      const LoadedSection* section = code_.program.section_at((*got + *walk_.value(index)) & UINT32_MAX);
      if (section != nullptr && section->role == LoadedSection::Role::slots) walk_.finish(index, {.target = *got});
    }
    walk_.forget(reg);
  }

  void use_stack(unsigned reg, bool loads, std::uint64_t place) {
    loads ? walk_.reload(reg, place) : walk_.spill(reg, place);
  }

  /// A jump table amid the code ends where its first case starts, or at the first entry that leads nowhere.
  Step read_table(std::uint64_t start, std::uint32_t size, std::uint64_t most_entries = 4096) {
    std::uint64_t end = std::min(code_.address + code_.bytes.size(), start + size * most_entries);
    for (std::uint64_t address = start; address + size <= end && is_inside(address); address += size) {
      const auto offset = static_cast<std::uint32_t>(address - code_.address);
      const std::uint64_t entry = walk_.number(offset, size);
      const std::uint64_t target = size < 4                                 ? start + 2 * entry
                                   : is_absolute(entry) && is_inside(entry) ? entry
                                                                            : start + sign_extend(entry, 32);
      if (walk_.is_label(offset) || !is_inside(target) || (target >= start && target < address + size)) break;
      if (target > start) end = std::min(end, target / 2 * 2);
      walk_.mark_data(address, size);
      walk_.add({offset, Operand::Use::jump, UINT64_MAX >> (64 - 8 * size), target});
    }
    return {computed_jump};
  }

  /// How many there can be, going by a `cmp` and a `bhi` just before.
  [[nodiscard]] std::uint64_t cases_of(unsigned reg) const {
    const auto before = [this](std::uint64_t distance) { return walk_.number(walk_.offset() - distance, 2); };
    const std::uint32_t compare = before(2) >> 8U == 0xd8 ? before(4) : (before(4) & 0xfbc0) == 0xf200 ? before(6) : 0;
    return reg < 8 && compare >> 8U == (0x28 | reg) ? bits(compare, 0, 8) + 1 : 4096;
  }

  /// A jump through a register, which a table of words may follow.
  Step jump_through(unsigned reg) {
    return reg == link_register ? Step{stop} : read_table((walk_.here() + (code_.is_thumb ? 5 : 4)) / 4 * 4, 4);
  }

  void start_it_block() {
    std::uint32_t offset = walk_.offset() + 2;
    for (int count = 4 - std::countr_zero(word_); count > 0; --count) {
      conditional_.insert(offset);
      offset += walk_.number(offset, 2) < 0xe800 ? 2 : 4;
    }
  }

  Step decode_narrow() {
    const unsigned any_register = at(7, 1) << 3U | at(0, 3);
    if (is(0xffff, 0xd4d4)) return {};  // lld's filler
    if (is(0xf000, 0xd000) && at(8, 4) < 14) return walk_.go(branch, 0xff, pc() + 2 * sign_extend(word_, 8));
    if (is(0xf800, 0xe000)) return walk_.go(jump, 0x7ff, pc() + 2 * sign_extend(word_, 11));
    if (is(0xf500, 0xb100)) return walk_.go(branch, 0x2f8, pc() + (at(9, 1) << 6U | at(3, 5) << 1U));  // cbz, cbnz
    if (is(0xf800, 0x4800)) return load_literal(at(8, 3), 0xff, from_pc(true, at(0, 8) << 2U));
    if (is(0xff87, 0x4700) || is(0xff87, 0x4687)) return jump_through(at(3, 4));
    if (is(0xff87, 0x4780)) return {call};
    if (is(0xff00, 0xbd00)) return {stop};
    if (is(0xf800, 0xa000)) refer_to_pool(0xff, from_pc(true, at(0, 8) << 2U), 0);  // adr
    if (is(0xff78, 0x4478)) add_pc(any_register, any_register);
    if (is(0xff00, 0x4600)) walk_.copy(at(3, 4), any_register);
    if (is(0xfe00, 0x5800)) load_indexed(at(0, 3), at(3, 3), at(6, 3));
    if (is(0xf000, 0x9000)) use_stack(at(8, 3), at(11, 1) != 0, at(0, 8) << 2U);
    if (is(0xff00, 0xbf00) && at(0, 4) != 0) start_it_block();
    return {};
  }

  Step decode_wide_branch() {
    const std::uint32_t sign = at(10, 1);
    if (is(0x50000000, 0)) {
      if (at(6, 4) >= 14) return {};
      const std::uint32_t distance =
          sign << 20U | at(27, 1) << 19U | at(29, 1) << 18U | at(0, 6) << 12U | at(16, 11) << 1U;
      return walk_.go(branch, 0x2fff043f, pc() + sign_extend(distance, 21));
    }
    const bool leads_to_arm = at(28, 1) == 0;
    const std::uint32_t distance = sign << 24U | (at(29, 1) ^ sign ^ 1U) << 23U | (at(27, 1) ^ sign ^ 1U) << 22U |
                                   at(0, 10) << 12U | at(16, 11) << 1U;
    return walk_.go(at(30, 1) != 0 ? call : jump, leads_to_arm ? 0x2ffe07ff : 0x2fff07ff,
                    (leads_to_arm ? from_pc(true, 0) : pc()) + sign_extend(distance, 25));
  }

  /// The first halfword is the low half of `word_`.
  Step decode_wide() {
    const unsigned reg = at(28, 4);
    const bool adds = at(7, 1) != 0;
    const std::uint32_t immediate = at(10, 1) << 11U | at(28, 3) << 8U | at(16, 8);
    if (is(0x8000f800, 0x8000f000)) return decode_wide_branch();
    if (is(0xff7f, 0xf85f)) return load_literal(reg, 0x0fff0000, from_pc(adds, at(16, 12)));
    if (is(0xffe0ffff, 0xf000e8df)) return read_table(pc(), 1 + at(20, 1), cases_of(at(16, 4)));  // tbb, tbh
    if (is(0x8000ffff, 0x8000e8bd) || is(0xf000ffff, 0xf000f85d)) return {stop};
    if (is(0xf000ff70, 0xf000f850)) return jump_through(at(0, 4));
    if (is(0xff7f, 0xe95f)) refer_to_pool(0x00ff0000, from_pc(adds, at(16, 8) << 2U), 2);                      // ldrd
    if (is(0x0e00ff3f, 0x0a00ed1f)) refer_to_pool(0x00ff0000, from_pc(adds, at(16, 8) << 2U), 1 + at(24, 1));  // vldr
    if (is(0x8000fbff, 0xf20f) || is(0x8000fbff, 0xf2af))
      refer_to_pool(0x70ff0400, from_pc(!adds, immediate), 0);  // adr
    if (is(0x8000fb70, 0xf240)) move_half(at(24, 4), adds, 0x70ff040f, at(0, 4) << 12U | immediate);
    if (is(0x0ff0fff0, 0xf850)) load_indexed(reg, at(0, 4), at(16, 4));
    if (is(0xffef, 0xf8cd)) use_stack(reg, at(4, 1) != 0, at(16, 12));
    if (is(0xffef, 0xe9cd)) {  // ldrd, strd
      use_stack(reg, at(4, 1) != 0, at(16, 8) << 2U);
      use_stack(at(24, 4), at(4, 1) != 0, (at(16, 8) + 1) << 2U);
    }
    return {};
  }

  /// A stub in the PLT adds up the distance to its slot in ip.
  bool decode_stub() {
    const std::uint32_t immediate = std::rotr(at(0, 8), static_cast<int>(2 * at(8, 4)));
    if (is(0xffffff00, 0xe28fc600)) {
      walk_.begin(scratch, walk_.field(0xff, pc() + immediate), true);
    } else if (is(0xffffff00, 0xe28cca00)) {
      walk_.extend(scratch, scratch, walk_.field(0xff, immediate));
    } else if (is(0xfffff000, 0xe5bcf000)) {
      walk_.finish(scratch, walk_.field(0xfff, at(0, 12)));
    } else {
      return false;
    }
    return true;
  }

  Step decode_arm() {
    const unsigned reg = at(12, 4);
    const bool adds = at(23, 1) != 0;
    const std::uint64_t branch_target = pc() + 4 * sign_extend(word_, 24);
    if (is(0xfe000000, 0xfa000000)) return walk_.go(call, 0x01ffffff, branch_target + (at(24, 1) << 1U));  // blx
    if (at(28, 4) == 0xf || decode_stub()) return {};
    if (is(0x0e000000, 0x0a000000)) return walk_.go(at(24, 1) != 0 ? call : jump, 0x00ffffff, branch_target);
    if (is(0x0f7f0000, 0x051f0000)) return load_literal(reg, 0xfff, from_pc(adds, at(0, 12)));
    if (is(0x0ffffff0, 0x012fff30)) return {call};
    if (is(0x0ffffff0, 0x012fff10)) return jump_through(at(0, 4));
    if (is(0x0fff8000, 0x08bd8000) || is(0x0ffff000, 0x049df000)) return {stop};
    if (is(0x0ffffff0, 0x079ff100)) return read_table(pc(), 4);
    if (is(0xfff0f000, 0xe790f000) || is(0xfff0fff0, 0xe080f000)) {
      if (at(16, 4) != program_counter) return jump_through(0);
    }
    if (is(0x0f7f00f0, 0x014f00d0)) refer_to_pool(0xf0f, from_pc(adds, at(8, 4) << 4U | at(0, 4)), 2);  // ldrd
    if (is(0x0f3f0e00, 0x0d1f0a00)) refer_to_pool(0xff, from_pc(adds, at(0, 8) << 2U), 1 + at(8, 1));   // vldr
    if (is(0x0fff0000, 0x028f0000) || is(0x0fff0000, 0x024f0000))                                       // adr
      refer_to_pool(0xff, from_pc(adds, std::rotr(at(0, 8), static_cast<int>(2 * at(8, 4)))), 0);
    if (is(0x0fb00000, 0x03000000)) move_half(reg, at(22, 1) != 0, 0x000f0fff, at(16, 4) << 12U | at(0, 12));
    if (is(0x0fff0ff0, 0x008f0000) || is(0x0fff0ff0, 0x079f0000)) add_pc(at(0, 4), reg);
    if (is(0x0ff00fff, 0x0080000f)) add_pc(at(16, 4), reg);
    if (is(0x0ff00ff0, 0x07900000) && at(16, 4) != program_counter) load_indexed(reg, at(16, 4), at(0, 4));
    if (is(0x0fff0ff0, 0x01a00000)) walk_.copy(at(0, 4), reg);
    if (is(0x0fe00000, 0x05800000) && at(16, 4) == stack_pointer) use_stack(reg, at(20, 1) != 0, at(0, 12));
    return {};
  }

  Walk walk_;
  const Code& code_;
  std::uint32_t word_ = 0;               ///< the instruction at hand
  std::set<std::uint32_t> conditional_;  ///< the offsets that an `it` governs
};

}  // namespace

void scan_arm(const Code& code, Scan& out) { ArmScanner(code, out).run(); }

}  // namespace diffcause
