#pragma once

// In linked WebAssembly nothing tells an address from a number, and the memory starts so low that many numbers lie in
// it. The same holds for the data of any program that is linked for a fixed address. So the format only guesses, and
// the two sides together decide. A guess that changed must correspond, as any address must. One that stayed is taken
// for a number, unless it leads to something that is known.

#include <cstdint>

#include "compare/code/correspondence.h"

namespace diffcause {

/// Takes from the pointers of both sides the guesses that end a string, and lead to nothing that is known.
void drop_ends_of_strings(Binary& left, Binary& right);

/// Whether a guess with these two values is a sign that one object lies at both.
bool tells_of_object(const Correspondence& places, std::uint64_t a, std::uint64_t b);

}  // namespace diffcause
