#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/bytecode/java/uses.h"

namespace diffcause::bytecode::java {

/// The bytecode of one method. Short and wide forms of an instruction, such as `ldc` and `ldc_w`, read the same.
class Instructions {
 public:
  explicit Instructions(const Bytes& code);

  /// Gives an address a label, as the exception table needs. It must come before `write`.
  void add_label(std::int64_t address) { labels_.add(address); }
  void write(Pool& pool, Listing& listing, Tracer& tracer);

  [[nodiscard]] std::string label(std::int64_t address) const { return labels_.name(address); }
  /// The label here, or else the number of the instruction.
  [[nodiscard]] std::string place(std::int64_t address) const;
  /// The number of the instruction, which no table of debug information can change.
  [[nodiscard]] std::string ordinal(std::int64_t address) const;
  /// Whether an instruction starts here, or the last one ends.
  [[nodiscard]] bool is_boundary(std::int64_t address) const;

 private:
  struct Operand {
    enum class Type { number, constant, target };
    Type type;
    std::int64_t value;
  };
  struct Instruction {
    std::int64_t address;
    std::uint8_t opcode;
    std::size_t operands_end;
  };

  void decode(Reader& reader);
  void decode_switch(Reader& reader, std::int64_t address, bool is_table);
  void add_target(std::int64_t address);

  std::int64_t size_;
  std::vector<Instruction> instructions_;
  std::vector<Operand> operands_;
  Labels labels_;
};

}  // namespace diffcause::bytecode::java
