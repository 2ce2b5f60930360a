#pragma once

// What each fuzz target does with one input. A finding ends the program.

#include <span>
#include <string_view>

namespace diffcause::fuzz {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

std::span<const Target> targets();

}  // namespace diffcause::fuzz
