#pragma once

#include <functional>

#include "formats/dwarf/session.h"

namespace diffcause::dwarf {

/// A function that gives `main.c:147` for an address, or nothing. It is safe to call from any thread.
/// Throws BadInput.
std::function<std::string(std::uint64_t)> source_lines(std::unique_ptr<Session> session);

}  // namespace diffcause::dwarf
