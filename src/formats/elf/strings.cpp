// This runs over every byte of every ELF file that differs. So it makes a mask of the printable bytes, 64 at a time,
// and finds the runs of 8 with shifts: machine code is full of shorter runs, and a branch for each would be slow.

#include "formats/elf/strings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "io/text.h"

namespace diffcause::elf {
namespace {

constexpr std::size_t block_size = 64;
constexpr unsigned shortest = 8;

using Lanes = std::uint8_t __attribute__((vector_size(16)));

/// Bit N tells whether byte N of a whole block is a tab or printable ASCII.
std::uint64_t block_mask(std::string_view block) {
  constexpr Lanes weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  // Multiplying by this adds up the eight bytes of a word in its top byte, in either byte order.
  constexpr std::uint64_t sum_bytes = 0x0101010101010101;
  std::uint64_t mask = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < block_size; i += sizeof(Lanes)) {
    Lanes bytes;
    std::memcpy(&bytes, &block[i], sizeof bytes);
    const auto wanted = std::bit_cast<Lanes>((bytes - ' ' <= '~' - ' ') | (bytes == '\t'));
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(wanted & weights);
    mask |= (halves[0] * sum_bytes >> 56U | halves[1] * sum_bytes >> 56U << 8U) << i;
  }
  return mask;
}

/// Whatever lies past the end counts as unprintable.
std::uint64_t mask_at(std::string_view bytes, std::size_t start) {
  if (start + block_size <= bytes.size()) return block_mask(bytes.substr(start, block_size));
  std::string last(bytes.substr(std::min(start, bytes.size())));
  last.resize(block_size);
  return block_mask(last);
}

/// Bit N tells whether the 8 bytes that end with byte N are all printable.
std::uint64_t long_run_ends(std::uint64_t mask, std::uint64_t previous) {
  for (unsigned length = 1; length < shortest; length *= 2) {
    mask &= mask << length | previous >> (block_size - length);
    previous &= previous << length;
  }
  return mask;
}

/// The dump of .gnu_debuglink shows these already. The byte before one may happen to be white space.
bool is_debug_file_name(std::string_view line) {
  constexpr std::string_view suffix = ".debug";
  if (!line.ends_with(suffix)) return false;
  line.remove_suffix(suffix.size());
  if (line.starts_with(' ') || line.starts_with('\t')) line.remove_prefix(1);
  return line.size() >= 38 && line.size() <= 40 &&
         std::ranges::all_of(line, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
}

}  // namespace

std::string printable_strings(const Bytes& file) {
  const std::string_view bytes = file.view();
  std::string text;
  std::uint64_t previous = 0;
  bool in_run = false;
  std::size_t run_start = 0;
  for (std::size_t block = 0; block <= bytes.size(); block += block_size) {
    const std::uint64_t mask = mask_at(bytes, block);
    const std::uint64_t ends = long_run_ends(mask, previous);
    previous = mask;
    for (std::uint64_t edges = ends ^ (ends << 1U | (in_run ? 1U : 0U)); edges != 0; edges &= edges - 1) {
      const std::size_t position = block + static_cast<std::size_t>(std::countr_zero(edges));
      in_run = !in_run;
      if (in_run) {
        run_start = position + 1 - shortest;
      } else if (const std::string_view line = bytes.substr(run_start, position - run_start);
                 !is_debug_file_name(line)) {
        text.append(line).push_back('\n');
      }
    }
  }
  return text;
}

}  // namespace diffcause::elf
