#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "io/bytes.h"

namespace diffcause {

/// A cursor for parsers. Every read throws BadInput, with the offset, if it would leave the bytes.
class Reader {
 public:
  explicit Reader(Bytes bytes, std::endian order = std::endian::little) : bytes_(std::move(bytes)), order_(order) {}

  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::size_t remaining() const { return bytes_.size() - position_; }
  [[nodiscard]] bool at_end() const { return remaining() == 0; }
  /// The bytes from `start` up to the cursor.
  [[nodiscard]] Bytes since(std::size_t start) const { return bytes_.slice(start, position_ - start); }

  Reader& seek(std::uint64_t position);
  Reader& skip(std::uint64_t count) {
    text(count);
    return *this;
  }

  /// An unsigned number of 1 to 8 bytes.
  std::uint64_t number(std::size_t width) {
    if (width == 4) return u32();
    if (width == 8) return u64();
    const std::string_view digits = text(width);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width; ++i) {
      value = value << 8U | static_cast<std::uint8_t>(digits[order_ == std::endian::big ? i : width - 1 - i]);
    }
    return value;
  }
  std::int64_t signed_number(std::size_t width) {
    const std::size_t unused_bits = 64 - 8 * width;
    return static_cast<std::int64_t>(number(width) << unused_bits) >> unused_bits;
  }
  std::uint8_t u8() { return word<std::uint8_t>(); }
  std::uint16_t u16() { return word<std::uint16_t>(); }
  std::uint32_t u32() { return word<std::uint32_t>(); }
  std::uint64_t u64() { return word<std::uint64_t>(); }
  std::uint64_t uleb128();
  std::int64_t sleb128();

  Bytes bytes(std::uint64_t count) {
    const std::size_t start = position_;
    return skip(count).since(start);
  }
  /// The result lives as long as the bytes do.
  std::string_view text(std::uint64_t count) {
    if (count > remaining()) throw_past_end(count);
    position_ += count;
    return bytes_.view().substr(position_ - count, count);
  }
  /// The text up to the next NUL, which is skipped.
  std::string_view c_string();

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  template <typename Word>
  Word word() {
    std::array<char, sizeof(Word)> digits{};
    text(digits.size()).copy(digits.data(), digits.size());
    if (order_ != std::endian::native) std::ranges::reverse(digits);
    return std::bit_cast<Word>(digits);
  }

  [[noreturn]] void throw_past_end(std::uint64_t count) const;

  Bytes bytes_;
  std::endian order_;
  std::size_t position_ = 0;
};

/// `value`, rounded up to a multiple of `alignment`.
constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return alignment == 0 ? value : value + (alignment - value % alignment) % alignment;
}

}  // namespace diffcause
