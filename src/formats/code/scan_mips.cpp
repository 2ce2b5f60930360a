// MIPS before release 6. Instructions are four bytes, and a jump takes effect after the one that follows it. A function
// computes gp from its own address in t9, and loads from the GOT either an address, or a 64 KiB page to add to.

#include "formats/code/walk.h"

namespace diffcause {
namespace {

using enum Step::Flow;

constexpr unsigned entry_address = 25;
constexpr unsigned global_pointer = 28;
constexpr unsigned stack_pointer = 29;
constexpr unsigned return_address = 31;

/// Where the instruction at `offset` leads, and the bits that say so.
std::pair<Step, std::uint32_t> flow_of(const Walk& walk, std::uint64_t offset) {
  const std::uint32_t word = walk.number(offset);
  const std::uint64_t after = walk.code.address + offset + 4;
  const unsigned opcode = word >> 26U;
  const std::uint64_t near = after + 4 * sign_extend(word, 16);
  if (opcode == 2 || opcode == 3)
    return {{opcode == 2 ? jump : call, after >> 28U << 28U | bits(word, 0, 26) << 2U}, 0x03ffffff};
  if (opcode == 1 && bits(word, 18, 2) == 0) return {{bits(word, 20, 1) != 0 ? call : branch, near}, 0xffff};
  if ((opcode & 0x2cU) == 4 || word >> 21U == 0x228) return {{word >> 16U == 0x1000 ? jump : branch, near}, 0xffff};
  if (opcode == 0 && bits(word, 0, 6) == 9) return {{call}, 0};
  const unsigned reg = bits(word, 21, 5);
  if (opcode == 0 && bits(word, 0, 6) == 8)
    return {{reg == return_address || reg == entry_address ? stop : computed_jump}, 0};
  return {};
}

class MipsScanner {
 public:
  MipsScanner(const Code& code, Scan& out) : walk_(code, out, 0x50ff0000), program_(code.program) {}

  void run() {
    walk_.set(entry_address, walk_.code.address);
    walk_.run(4, [this] {
      if (const auto [step, mask] = flow_of(walk_, walk_.offset()); step.flow != next) {
        walk_.go(step.flow, mask, step.target);
        // Code that cannot trust t9 links to the next instruction, to learn its own address.
        if (step.target == walk_.here() + 8) walk_.set(return_address, step.target);
      } else {
        follow_data(walk_.number(walk_.offset()));
      }
      const Step delayed = flow_of(walk_, std::uint64_t{walk_.offset()} - 4).first;
      return delayed.target == walk_.here() + 4 ? Step{} : delayed;
    });
  }

 private:
  /// A `lui` may start the distance to gp or, in a program at a fixed address, an address; but mostly a mere number.
  [[nodiscard]] bool is_address(unsigned reg, std::uint64_t low) const {
    const std::optional<std::uint64_t> high = walk_.value(reg);
    if (!high || *high + low == program_.global_pointer || *high == program_.global_pointer) return high.has_value();
    return (program_.is_fixed || !is_from_lui(reg)) &&
           (program_.section_at(*high + low) != nullptr || program_.section_at(*high + low - 1) != nullptr);
  }

  [[nodiscard]] bool is_from_lui(unsigned reg) const {
    const Operand& first = walk_.first_part(reg);
    return first.mask != 0 && walk_.number(first.offset) >> 26U == 0x0f &&
           walk_.value(reg).value_or(0) - first.target + 0x8000 < 0x10000;
  }

  static bool is_pointer(unsigned reg) { return reg == entry_address || reg == return_address; }

  void follow_registers(std::uint32_t word) {
    const unsigned first = bits(word, 21, 5);
    const unsigned second = bits(word, 16, 5);
    const unsigned destination = bits(word, 11, 5);
    const unsigned operation = bits(word, 0, 6);
    const bool adds = operation == 0x21 || operation == 0x2d;
    if ((adds || operation == 0x25) && second == 0) {
      walk_.copy(first, destination);
    } else if (adds && is_pointer(second) && walk_.value(second)) {
      walk_.extend(first, destination, {.target = *walk_.value(second)});
      if (walk_.value(destination) == program_.global_pointer) become_global_pointer(destination);
    } else if (adds && walk_.value(first) == program_.global_pointer && walk_.value(first) &&
               walk_.value(second)) {  // a large GOT
      walk_.extend(second, destination, {.target = *walk_.value(first)});
    } else if (adds && walk_.value(second) == program_.global_pointer && walk_.value(second) && walk_.value(first)) {
      walk_.extend(first, destination, {.target = *walk_.value(second)});
    } else if (adds &&
               walk_.value(first).has_value() != walk_.value(second).has_value()) {  // an index, before the low part
      const unsigned known = walk_.value(first) ? first : second;
      walk_.first_part(known).mask != 0 ? walk_.copy(known, destination) : walk_.forget(destination);
    } else {
      walk_.forget(destination);
    }
  }

  void become_global_pointer(unsigned reg) {
    if (const auto whole = walk_.finish(reg, {.use = Operand::Use::base})) walk_.set(reg, *whole);
  }

  void follow_data(std::uint32_t word) {
    const unsigned opcode = word >> 26U;
    const unsigned base = bits(word, 21, 5);
    const unsigned reg = bits(word, 16, 5);
    const Operand low = walk_.field(0xffff, sign_extend(word, 16));
    if (opcode == 0) {
      follow_registers(word);
    } else if (opcode == 0x0f) {  // lui
      walk_.begin(reg, walk_.field(0xffff, low.target << 16U), false);
    } else if (opcode == 0x09 || opcode == 0x19) {  // addiu, daddiu
      add_immediate(base, reg, low);
    } else if (opcode >= 0x20) {
      load_or_store(opcode, base, reg, low);
    } else if ((opcode >= 0x08 && opcode <= 0x0e) || opcode == 0x1f) {
      walk_.forget(opcode == 0x1f && bits(word, 5, 1) != 0 && bits(word, 0, 6) != 0x3b ? bits(word, 11, 5) : reg);
    } else if (opcode == 0x1c) {  // mul
      walk_.forget(bits(word, 11, 5));
    }
  }

  /// Whether the next instruction adds t9 or ra to `reg`.
  [[nodiscard]] bool is_added_to_pointer(unsigned reg) const {
    const std::uint32_t word = walk_.number(walk_.offset() + 4);
    return (word & 0xfc0007ff) == 0x21 && bits(word, 21, 5) == reg && is_pointer(bits(word, 16, 5));
  }

  void add_immediate(unsigned base, unsigned reg, Operand low) {
    if (is_added_to_pointer(reg) || (is_from_lui(base) && !is_address(base, low.target))) {
      walk_.extend(base, reg, low);
      return;
    }
    if (walk_.value(base).value_or(0) + low.target == program_.global_pointer) low.use = Operand::Use::base;
    const auto whole = is_address(base, low.target) ? walk_.finish(base, low) : std::nullopt;
    whole&& whole == program_.global_pointer ? walk_.set(reg, *whole) : walk_.forget(reg);
  }

  void load_or_store(unsigned opcode, unsigned base, unsigned reg, const Operand& low) {
    const bool is_wide = program_.word_size == 8;
    const bool loads_word = opcode == (is_wide ? 0x37 : 0x23);
    if (base == stack_pointer && (loads_word || opcode == (is_wide ? 0x3f : 0x2b))) {
      loads_word ? walk_.reload(reg, low.target) : walk_.spill(reg, low.target);
    } else if (const auto page = loads_word ? page_at(walk_.value(base), low.target) : std::nullopt) {
      walk_.begin(reg, walk_.field(0xffff, *page), true);
    } else {
      if (is_address(base, low.target)) walk_.finish(base, low);
      if (opcode < 0x28 || opcode == 0x37) walk_.forget(reg);
    }
    // 32-bit code reloads gp from its frame after each call.
    if (reg == global_pointer && loads_word && !is_wide && program_.global_pointer)
      walk_.set(reg, *program_.global_pointer);
  }

  [[nodiscard]] std::optional<std::uint64_t> page_at(std::optional<std::uint64_t> base, std::uint64_t distance) const {
    if (!base || base != program_.global_pointer) return std::nullopt;
    const std::uint64_t slot = *base + distance;
    // The first two slots are the loader's, whatever the file holds there.
    const LoadedSection* got = program_.section_at(slot);
    if (got == nullptr || got->role != LoadedSection::Role::slots || slot < got->address + 2 * program_.word_size)
      return std::nullopt;
    const bool is_page = slot % program_.word_size == 0 && slot < program_.end_of_page_slots &&
                         program_.number_at(slot, program_.word_size).value_or(1) % 0x10000 == 0;
    return is_page ? program_.number_at(slot, program_.word_size) : std::nullopt;
  }

  Walk walk_;
  const Program& program_;
};

}  // namespace

void scan_mips(const Code& code, Scan& out) { MipsScanner(code, out).run(); }

}  // namespace diffcause
