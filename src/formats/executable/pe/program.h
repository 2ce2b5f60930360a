#pragma once

// An image as a Program. Linkers put their tables into the sections that hold the program's own data. Most stay there,
// with a fixup for each address in them. Those whose size follows from something else are cut out.

#include <memory>

#include "formats/code/program.h"
#include "formats/executable/pe/image.h"
#include "formats/executable/pe/stamps.h"

namespace diffcause::executable::pe {

/// Nothing for a .NET assembly, for a machine other than x86 and arm64, or if the sections make no sense.
std::shared_ptr<const Program> make_program(const std::shared_ptr<const Image>& image, const Stamps& stamps);

struct Unwinding {
  std::uint32_t function = 0;
  std::uint32_t size = 0;
  std::uint32_t address = 0;  ///< of `codes`; 0 if they are packed into the exception table
  Bytes codes;
  /// Addresses follow the codes: those of a handler and its data, or of the entry that this one continues.
  bool continues = false;
};

/// Throws BadInput.
std::vector<Unwinding> read_unwinding(const Image& image);

/// Adds what the data directories lead to: fixups for their addresses, and landmarks. Throws BadInput.
void add_directories(const Image& image, const Stamps& stamps, const Program& program, ProgramDetails& out);

}  // namespace diffcause::executable::pe
