#pragma once

// The names that depend on the processor, as readelf spells them.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace diffcause::elf {

std::string machine_name(std::uint16_t machine);
/// What the header's flags say, each item after `, `.
std::string machine_flag_names(std::uint16_t machine, std::uint32_t flags);
/// By type; empty for an unknown machine.
std::unordered_map<std::uint32_t, std::string_view> relocation_names(std::uint16_t machine);

/// A name for a value in the range that each processor has to itself.
struct MachineName {
  std::uint16_t machine;
  std::uint64_t value;
  std::string_view name;
};

/// Empty if there is none.
std::string_view name_of(std::uint16_t machine, std::uint64_t value, std::span<const MachineName> names);

}  // namespace diffcause::elf
