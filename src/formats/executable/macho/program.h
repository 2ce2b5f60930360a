#pragma once

// A linked image as a Program. The functions that add to its details throw BadInput on whatever they do not
// understand, which leaves the plain views in place.

#include <memory>

#include "formats/code/program.h"
#include "formats/executable/macho/image.h"

namespace diffcause::executable::macho {

/// Nothing for an object file, for a machine other than x86-64 and arm64, or if the sections make no sense.
std::shared_ptr<const Program> make_program(const std::shared_ptr<const Image>& image);

/// What the loader rebases, binds and exports.
void add_loader_tables(const Image& image, const Program& program, ProgramDetails& out);

bool holds_unwinding(const Section& section);
void add_unwind_tables(const Image& image, ProgramDetails& out);

}  // namespace diffcause::executable::macho
