#include <algorithm>
#include <bit>
#include <span>

#include "diff/hex_diff.h"
#include "io/text.h"

namespace diffcause {
namespace {

void write_address(std::string& out, std::uint64_t address) {
  const int bits = std::max(32, 64 - std::countl_zero(address));
  for (int shift = (bits - 1) / 4 * 4; shift >= 0; shift -= 4) out += hex_digits[(address >> shift) & 15];
}

/// Each group of digits is followed by a space. A short row is padded.
template <std::size_t GroupSize>
void write_groups(std::string& out, std::string_view bytes) {
  const std::size_t start = out.size();
  out.append(2 * hex_row_size + hex_row_size / GroupSize, ' ');
  const std::span<char> row = std::span(out).subspan(start);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    const std::size_t column = 2 * i + i / GroupSize;
    row[column] = hex_digits[byte >> 4];
    row[column + 1] = hex_digits[byte & 15];
  }
}

void write_characters(std::string& out, std::string_view bytes) {
  out.append(bytes.size() + 1, '\n');
  std::ranges::transform(bytes, out.end() - std::ssize(bytes) - 1,
                         [](char c) { return is_printable_ascii(c) ? c : '.'; });
}

}  // namespace

void write_xxd_row(std::string& out, std::uint64_t address, std::string_view bytes) {
  write_address(out, address);
  out += ": ";
  write_groups<2>(out, bytes);
  out += ' ';
  write_characters(out, bytes);
}

void write_readelf_row(std::string& out, std::uint64_t address, std::string_view bytes) {
  out += "  0x";
  write_address(out, address);
  out += ' ';
  write_groups<4>(out, bytes);
  write_characters(out, bytes);
}

}  // namespace diffcause
