#pragma once

#include <map>
#include <string>

#include "formats/bytecode/listing.h"
#include "formats/bytecode/python/marshal.h"
#include "formats/bytecode/python/opcodes.h"

namespace diffcause::bytecode::python {

/// What the code objects of one file share.
struct Module {
  InstructionSet instructions;
  std::map<const Object*, std::string> code_names;  ///< qualified, and unique
  Allowance allowance;
  std::shared_ptr<Flow> flow = std::make_shared<Flow>();
};

/// Everything in a code object that can run, and its line table. Its file name is left out.
Listing disassemble(const Code& code, Module& module);

/// A line for each set among the constants, with its items as they are stored. The listing has them sorted.
std::string order_of_sets(const Code& code, Module& module);

}  // namespace diffcause::bytecode::python
