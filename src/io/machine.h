#pragma once

// How much of the machine this process may use. In a container that is less than the kernel reports, and the rest is
// in the files of its control group and of the groups above it.

#include <cstdint>
#include <filesystem>
#include <optional>

namespace diffcause {

/// The limit of this process, under either version of cgroups. `root` has the folders `proc` and `sys`.
std::optional<std::uint64_t> group_memory(const std::filesystem::path& root = "/");
/// Likewise its share of the time of the processors, rounded up.
std::optional<std::uint64_t> group_processors(const std::filesystem::path& root = "/");

std::uint64_t usable_memory();

}  // namespace diffcause
