#pragma once

// What a build copies from the machine that it runs on, or makes up: the rules that need no more than the line itself.

#include "explain/spans.h"

namespace diffcause {

/// The kernel's version, and a host or user that the text says did the build.
std::optional<SpanMatch> match_build_host(const Parting& parting);
/// UUIDs, temporary names, seeds and the addresses of objects. A random-looking word elsewhere may be a password.
std::optional<SpanMatch> match_randomness(const Parting& parting);
/// The version of a tool that the text says it was made with.
std::optional<SpanMatch> match_toolchain(const Parting& parting);
/// Options that the text says it was compiled with.
std::optional<SpanMatch> match_build_flags(const Parting& parting);

}  // namespace diffcause
