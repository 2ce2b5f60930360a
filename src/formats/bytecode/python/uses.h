#pragma once

#include <string_view>
#include <vector>

#include "formats/bytecode/flow.h"
#include "formats/bytecode/python/marshal.h"
#include "formats/bytecode/python/opcodes.h"

namespace diffcause::bytecode::python {

/// Follows the values in one code object, by the effect of each instruction on the stack (see the module `dis`).
class Tracer {
 public:
  Tracer(const Code& code, Flow& flow);

  /// Returns the node of the constant that the instruction loads, if it loads one.
  Flow::Node step(const Opcode& opcode, std::uint32_t argument);
  /// Another path leads to the next instruction too.
  void merge() { stack_.give_up(); }
  /// The node of a docstring.
  Flow::Node docstring();

 private:
  Flow::Node load_constant(std::string_view instruction, std::uint32_t index);
  bool load_or_store(const Opcode& opcode, std::uint32_t argument);
  bool build(std::string_view instruction, std::uint32_t count);
  bool consume(std::string_view instruction, std::uint32_t count);
  void build_map(const std::vector<Operands::Value>& keys, const std::vector<Operands::Value>& values);
  void call(std::size_t arguments, std::size_t slots_of_callee);
  [[nodiscard]] std::vector<Operands::Value> last_tuple(std::size_t count) const;

  const Code& code_;
  Flow& flow_;
  Operands stack_;
  const Object* last_constant_ = nullptr;  ///< if the instruction before loaded it
  bool names_a_file_ = false;              ///< the next call has the keyword `file`
};

}  // namespace diffcause::bytecode::python
