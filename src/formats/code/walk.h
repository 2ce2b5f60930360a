#pragma once

// Most machines spell an address in parts: one instruction puts the high part in a register, and a later one, often far
// away, adds the low part. A Walk finds those that belong together, by following the registers along the jumps.

#include <array>
#include <functional>
#include <map>

#include "formats/code/scanners.h"

namespace diffcause {

std::endian instruction_order(const Program& program);

/// What an instruction does to the flow of control.
struct Step {
  enum class Flow : std::uint8_t { next, branch, jump, call, computed_jump, stop, undecodable };

  Flow flow = Flow::next;
  std::uint64_t target = 0;  ///< of a branch or jump
  std::uint32_t size = 4;
};

class Walk {
 public:
  /// `kept_by_calls` has a bit for each register that a call leaves as it is.
  Walk(const Code& walked, Scan& out, std::uint32_t kept_by_calls);

  /// Calls `decode` for each instruction: once in order, to find the starts and labels, and once along the jumps.
  /// What the registers hold beforehand, they hold at the entry.
  void run(std::uint32_t least_size, const std::function<Step()>& decode);

  const Code& code;

  /// Of the instruction at hand.
  [[nodiscard]] std::uint32_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t here() const { return code.address + offset_; }
  /// The number at `start` in the code, or 0 beyond its end.
  [[nodiscard]] std::uint32_t number(std::uint64_t start, std::size_t size = 4) const;
  /// Whether a jump that was read so far leads there.
  [[nodiscard]] bool is_label(std::uint32_t start) const { return is_label_.at(start); }
  /// Says that no instruction stands there. It counts only ahead of the instruction at hand.
  void mark_data(std::uint64_t address, std::uint32_t size);

  /// Some bits of the 32-bit instruction at hand.
  [[nodiscard]] Operand field(std::uint32_t mask, std::uint64_t target, Operand::Use use = Operand::Use::data) const;
  void add(const Operand& operand);
  /// Adds the operand of a branch, jump or call.
  Step go(Step::Flow flow, std::uint32_t mask, std::uint64_t target);

  /// `reg` now holds a number that no operand spells.
  void set(unsigned reg, std::uint64_t value);
  /// `reg` now holds `high.target`, which may be a part of an address. If it `stands_alone`, it is an operand even if
  /// nothing finishes it.
  void begin(unsigned reg, const Operand& high, bool stands_alone);
  /// `to` now holds what `from` does plus `more.target`, and is still not whole.
  void extend(unsigned from, unsigned to, const Operand& more, bool stands_alone = false);
  /// If `reg` holds anything, that plus `low.target` is an address, and the target of `low` and of the parts before it.
  std::optional<std::uint64_t> finish(unsigned reg, Operand low);
  [[nodiscard]] std::optional<std::uint64_t> value(unsigned reg) const;
  [[nodiscard]] const Operand& first_part(unsigned reg) const { return values_[state_.registers.at(reg)].parts[0]; }
  void copy(unsigned from, unsigned to) { state_.registers.at(to) = state_.registers.at(from); }
  void forget(unsigned reg) { state_.registers.at(reg) = 0; }

  /// Places on the stack count from the stack pointer, or from a frame pointer.
  void spill(unsigned reg, std::uint64_t place, bool from_stack_pointer = true);
  void reload(unsigned reg, std::uint64_t place, bool from_stack_pointer = true);
  void move_stack_pointer(std::uint64_t amount) { state_.stack_pointer += amount; }

 private:
  struct Value {
    std::uint64_t number = 0;
    std::array<Operand, 2> parts{};
  };
  struct Spill {
    std::uint32_t place = 0;
    std::uint32_t value = 0;
  };
  struct State {
    std::array<std::uint32_t, 32> registers{};  ///< indexes of `values_`; 0 for what is unknown
    std::array<Spill, 24> spills{};
    std::uint32_t stack_pointer = 0;
  };

  void find_starts(std::uint32_t least_size, const std::function<Step()>& decode);
  void follow(std::uint32_t start, const std::function<Step()>& decode);
  void join(std::uint64_t label);
  void finish_twins();
  void hold(unsigned reg, const Value& value, bool stands_alone);
  [[nodiscard]] std::uint32_t spill_place(std::uint64_t place, bool from_stack_pointer) const;

  Scan& out_;
  std::uint32_t kept_by_calls_;
  std::uint32_t offset_ = 0;
  bool is_following_ = false;
  State state_;
  std::vector<Value> values_{1};
  std::vector<Operand> lone_parts_;
  std::map<std::uint32_t, std::uint32_t> data_;  ///< sizes by offset
  /// These three have a bit for each byte.
  std::vector<bool> is_label_;
  std::vector<bool> is_unvisited_;
  std::vector<bool> has_operand_;
  std::vector<std::pair<std::uint32_t, State>> branches_;
  std::map<std::uint32_t, State> at_labels_;
  /// Equal values, begun on two ways to one label.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> twins_;
  std::map<std::uint32_t, State> doubtful_;
  std::map<std::uint32_t, State> computed_jumps_;
  State at_call_;
};

}  // namespace diffcause
