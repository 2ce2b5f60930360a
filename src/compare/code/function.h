#pragma once

// A function of machine code, with what a scan has found in it. Both sides of a program are held at once, and a large
// one has tens of millions of instructions, so the findings are packed. instructions.h unpacks them for one function.

#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/code/scan.h"

namespace diffcause {

/// An address in a function: spelt in an instruction, or left to a fixup.
struct Reference {
  std::uint32_t offset = 0;
  Operand::Use use = Operand::Use::data;
  std::uint64_t mask = 0;
  std::optional<std::uint64_t> target;
  const Fixup* fixup = nullptr;
};

/// The references of a function, by offset. The usual one takes 12 bytes.
class References {
 public:
  static constexpr unsigned offset_bits = 28;

  References() = default;
  /// Targets near `origin` take least room.
  References(std::uint64_t origin, std::size_t expected) : origin_(origin) { packed_.reserve(expected); }

  void add(const Reference& reference);

  [[nodiscard]] std::size_t size() const { return packed_.size(); }
  [[nodiscard]] bool empty() const { return packed_.empty(); }
  [[nodiscard]] Reference operator[](std::size_t index) const { return unpack(packed_[index]); }
  [[nodiscard]] std::size_t count_below(std::uint32_t offset) const;
  [[nodiscard]] auto all() const {
    return std::views::transform(packed_, [this](const Packed& packed) { return unpack(packed); });
  }

 private:
  struct Packed {
    std::uint32_t offset : offset_bits;
    std::uint32_t use : 3;
    std::uint32_t is_unusual : 1;  ///< then `value` is its index in `unusual_`
    std::uint32_t mask;
    std::int32_t value;  ///< the distance from `origin_` to the target
  };

  [[nodiscard]] Reference unpack(const Packed& packed) const {
    if (packed.is_unusual != 0) return unusual_[packed.value];
    return {packed.offset, static_cast<Operand::Use>(packed.use), packed.mask, origin_ + packed.value};
  }

  std::uint64_t origin_ = 0;
  std::vector<Packed> packed_;
  std::vector<Reference> unusual_;
};

/// The offsets at which the instructions of a function start, with a bit for each byte.
class Starts {
 public:
  Starts() = default;
  /// They must rise.
  explicit Starts(std::span<const std::uint32_t> offsets);

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] bool has(std::uint64_t offset) const {
    return offset / word_bits < words_.size() && (words_[offset / word_bits] >> offset % word_bits & 1U) != 0;
  }
  [[nodiscard]] std::vector<std::uint32_t> list() const;
  /// Cuts the bytes of the function, or its shape, and calls `visit` with the offset and bytes of each instruction,
  /// last first.
  template <typename Visit>
  void for_each_in(std::string_view code, Visit visit) const {
    for (const std::vector<std::uint32_t> offsets = list(); const std::uint32_t start : offsets | std::views::reverse) {
      visit(start, code.substr(start));
      code = code.substr(0, start);
    }
  }

  friend bool operator==(const Starts&, const Starts&) = default;

 private:
  static constexpr std::size_t word_bits = 64;

  std::vector<std::uint64_t> words_;
  std::size_t count_ = 0;
};

/// Every byte of code that is not padding belongs to one of these.
struct Function {
  static constexpr std::uint64_t longest = std::uint64_t{1} << References::offset_bits;

  std::string name;  ///< empty without a symbol
  std::uint64_t address = 0;
  std::string_view bytes;  ///< its Program keeps them alive
  bool is_thumb = false;
  bool is_stub = false;
  bool is_data = false;        ///< its symbol says so, although it stands among code
  bool is_open_ended = false;  ///< nothing says where it ends, so it may really be several

  /// On the left side: its shape is that of its partner, but for the lengths of changed strings.
  bool is_shaped_like_partner = false;
  Function* partner = nullptr;

  /// These are empty until it is scanned.
  Starts starts;
  std::vector<std::uint32_t> data_starts;
  References references;
  std::uint64_t shape_hash = 0;   ///< good for guessing a partner, and never a proof that two shapes are equal
  bool may_hide_address = false;  ///< the scanner could not read all of it

  [[nodiscard]] bool is_scanned() const { return !starts.empty(); }
  [[nodiscard]] std::uint64_t end() const { return address + bytes.size(); }
  [[nodiscard]] bool contains(std::uint64_t target) const { return target >= address && target < end(); }
  /// Whether a scan has found that no instruction starts at `target`.
  [[nodiscard]] bool is_mid_instruction(std::uint64_t target) const {
    return is_scanned() && !starts.has(target - address);
  }
  /// Its bytes, with the bits of each reference cleared.
  [[nodiscard]] std::string shape() const;
};

bool have_same_shape(const Function& left, const Function& right);

/// The demangled symbol, or else the address.
std::string title_of(const Function& function);

}  // namespace diffcause
