#pragma once

#include <span>

#include "explain/files.h"

namespace diffcause {

/// Whether the changed lines of one document are prose in two languages, with the same options, numbers, paths and
/// addresses. That is what a manual page looks like if it is made from the help of a program in another locale.
bool is_translation(std::span<const Located> changes);

}  // namespace diffcause
