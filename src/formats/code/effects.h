#pragma once

// What an instruction does with the values that it touches: just enough to follow a pointer from the instruction that
// makes it to the call that takes it. It is known for x86 and arm64.

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/code/program.h"

namespace diffcause {

/// Where a value comes from or goes.
struct Cell {
  enum class Type : std::uint8_t {
    reg,
    stack,    ///< at a distance from the stack pointer
    frame,    ///< at a distance from the frame pointer
    memory,   ///< wherever a register points
    number,   ///< a constant
    address,  ///< the address that the instruction spells
    pointee,  ///< what is stored at that address
  };

  Type type = Type::number;
  std::int64_t value = 0;  ///< the register, the distance or the constant

  friend auto operator<=>(const Cell&, const Cell&) = default;
};

struct Effects {
  enum class Flow : std::uint8_t { next, branch, jump, call, leave, stop };
  struct Move {
    Cell to;
    Cell from;
    bool is_conditional = false;
  };

  Flow flow = Flow::next;
  /// It is only the high part of an address, which a later instruction spells in full.
  bool is_partial = false;
  std::vector<Move> moves;
  /// The stack pointer changes by these, before and after the moves.
  std::int64_t stack_before = 0;
  std::int64_t stack_after = 0;
  /// A bit for each register that it computes with or reads through, and for each that it sets other than by a move.
  std::uint32_t used = 0;
  std::uint32_t overwritten = 0;
};

struct CallingConvention {
  std::vector<unsigned> argument_registers;
  std::int64_t first_stack_argument = 0;  ///< from the caller's stack pointer
  std::int64_t return_address_size = 0;   ///< on the stack
  std::uint32_t kept_by_calls = 0;
  unsigned result_register = 0;
};

bool has_known_effects(Machine machine);
Effects effects_of(const Program& program, std::string_view instruction, bool spells_address);
CallingConvention calling_convention(const Program& program);

}  // namespace diffcause
