#pragma once

// To load LLVM's disassemblers, libqpdf, SQLite and libarchive takes longer than to compare a small package, and most
// runs need none of them. So the code that uses each is a shared object of its own, which is loaded on first use and
// then stays. cmake/Plugins.cmake lists them. The program finds them by its run path.

#include <string_view>

/// Marks the one object that a plug-in offers, which must be named `diffcause_plugin`.
#define DIFFCAUSE_PLUGIN extern "C" __attribute__((visibility("default"))) const

namespace diffcause {

/// Throws LimitReached if it cannot be loaded.
const void* load_plugin(std::string_view name);

template <typename Offer>
const Offer& plugin(std::string_view name) {
  return *static_cast<const Offer*>(load_plugin(name));
}

}  // namespace diffcause
