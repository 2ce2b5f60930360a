#pragma once

#include <string>

#include "io/bytes.h"

namespace diffcause::elf {

/// What `strings --all --bytes=8` prints, less the names of debug files that are made from a build ID.
std::string printable_strings(const Bytes& file);

}  // namespace diffcause::elf
