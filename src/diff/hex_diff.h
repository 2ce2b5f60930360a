#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "diff/byte_diff.h"

namespace diffcause {

constexpr std::size_t hex_row_size = 16;

/// One side of a hex dump: `heading`, a row for every 16 bytes, then `footer`.
struct HexSide {
  /// Appends the row for up to 16 bytes at an address, with its newline.
  using RowWriter = void (*)(std::string& out, std::uint64_t address, std::string_view bytes);

  Bytes bytes;
  RowWriter write_row = nullptr;
  std::uint64_t address = 0;
  std::string_view heading;
  std::string_view footer;
};

/// `00000000: 780a 790a                                x.y.`
void write_xxd_row(std::string& out, std::uint64_t address, std::string_view bytes);
/// `  0x00000030 7d1de90e                            }...`
void write_readelf_row(std::string& out, std::uint64_t address, std::string_view bytes);

struct HexDiff {
  std::string unified;
  /// Sentences that say what the rows do not: which bytes only moved, and what was left out.
  std::vector<std::string> notes;
  /// Some changed bytes have no row.
  bool cut_short = false;
};

/// Renders only the rows around `diff`'s edits. Where nothing shifted, the result is the line diff of the whole dumps.
/// Rows that differ only because they shifted are not shown as changed.
HexDiff hex_diff(const HexSide& left, const HexSide& right, const ByteDiff& diff, std::size_t context);

}  // namespace diffcause
