#pragma once

#include <span>

#include "formats/format.h"

namespace diffcause {

/// Every format, in order of precedence.
std::span<const Format* const> all_formats();

/// The first format that recognises it, if any; but a weak signature gives way to a strong one.
const Format* recognise(const File& file);

/// The format of a file of which only the start is at hand, if that can be read forward and leaves no doubt.
const Format* recognise_stream(const File& start);

}  // namespace diffcause
