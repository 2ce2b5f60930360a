#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace diffcause::fuzz {

/// Changes the first `size` bytes of `space`, and returns their new size.
using Mutator = std::function<std::size_t(std::span<std::uint8_t> space, std::size_t size)>;

/// Wraps libFuzzer's `plain` mutator, most of whose changes would shift every offset in a file, hit the zeros of an
/// image, or break a tar header's checksum.
std::size_t mutate(std::span<std::uint8_t> space, std::size_t size, unsigned seed, const Mutator& plain);

}  // namespace diffcause::fuzz
