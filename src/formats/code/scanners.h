#pragma once

// What the scanners of scan.h have in common.

#include <array>

#include "formats/code/scan.h"

namespace diffcause {

void scan_x86(const Code& code, Scan& out);
void scan_arm64(const Code& code, Scan& out);

/// `count` bits of `word`, from bit `low` up.
constexpr std::uint32_t bits(std::uint32_t word, unsigned low, unsigned count) { return word >> low & ((std::uint64_t{1} << count) - 1); }

/// `value` as a signed number of `count` bits, ready to be added to an address.
constexpr std::uint64_t sign_extend(std::uint64_t value, unsigned count) {
  const std::uint64_t sign = std::uint64_t{1} << (count - 1);
  return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/// RISC machines spell an address in two instructions: one puts the high part in a register, and a later one adds the
/// low part. This follows the registers down the code, without regard to jumps.
class SplitAddresses {
 public:
  explicit SplitAddresses(Scan& out) : out_(out) {}

  /// Adds `high` as an operand. Its target becomes the first whole address that is made from it.
  void begin(unsigned reg, Operand high) {
    registers_.at(reg) = {high.target, out_.operands.size()};
    out_.operands.push_back(high);
  }
  /// Adds `low` as an operand if `reg` holds a high part. Its target is the amount to add.
  void finish(unsigned reg, Operand low) {
    const std::optional<High>& high = registers_.at(reg);
    if (!high) return;
    low.target += high->value;
    if (!finished(high->operand)) out_.operands[high->operand].target = low.target;
    out_.operands.push_back(low);
  }
  void copy(unsigned from, unsigned to) { registers_.at(to) = registers_.at(from); }
  void forget(unsigned reg) { registers_.at(reg).reset(); }

 private:
  struct High {
    std::uint64_t value;
    std::size_t operand;
  };

  /// Tells whether it was, and makes it so.
  bool finished(std::size_t operand) {
    finished_.resize(out_.operands.size());
    const bool was = finished_[operand];
    finished_[operand] = true;
    return was;
  }

  Scan& out_;
  std::array<std::optional<High>, 32> registers_;
  std::vector<bool> finished_;
};

}  // namespace diffcause
