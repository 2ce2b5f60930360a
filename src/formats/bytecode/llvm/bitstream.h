#pragma once

// The container of LLVM's bitcode, as "LLVM Bitcode File Format" describes it. It is a stream of bits that holds nested
// blocks, which hold records: a code and some numbers. A record is spelt out, or packed as an abbreviation prescribes.
// LLVM's own readers may stop the program on a damaged file, and refuse those of later releases, so they are not used.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/bytes.h"

namespace diffcause::bitcode {

enum BlockId : std::uint8_t {
  info_block = 0,
  module_block = 8,
  attribute_groups_block = 10,
  constants_block = 11,
  function_block = 12,
  identification_block = 13,
  value_names_block = 14,
  metadata_block = 15,
  types_block = 17,
  strings_block = 23,
  linker_symbols_block = 25,
};

struct Block {
  std::uint64_t id = 0;
  unsigned width = 2;        ///< of the number that each entry starts with
  std::uint64_t offset = 0;  ///< in the file, of the word in which its header starts
  Bytes body;
};

struct Entry {
  /// The operands of an abbreviation are its definition, as pairs of a form and a number.
  enum class Type : std::uint8_t { record, abbreviation, block };

  Type type = Type::record;
  std::uint64_t id = 0;  ///< the number that it starts with, which chooses the abbreviation of a record
  std::uint64_t code = 0;
  std::vector<std::uint64_t> operands;
  Bytes blob;
  Block block;

  /// Newer releases append operands, so one that is missing is 0.
  [[nodiscard]] std::uint64_t operator[](std::size_t index) const {
    return index < operands.size() ? operands[index] : 0;
  }
  [[nodiscard]] bool is_record(std::uint64_t wanted) const { return type == Type::record && code == wanted; }
  /// The operands from `first` on, as characters.
  [[nodiscard]] std::string text(std::size_t first = 0) const;
};

using Abbreviation = std::vector<std::uint64_t>;
/// Those that every block of an ID starts with.
using SharedAbbreviations = std::map<std::uint64_t, std::vector<Abbreviation>>;

/// Every read throws BadInput if it would leave the bytes.
class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(std::move(bytes)) {}

  std::uint64_t fixed(std::uint64_t width);
  /// In chunks of `width` bits, of which the highest says that another follows.
  std::uint64_t variable(std::uint64_t width);
  /// Skips the zeros up to the next word, and then takes whole bytes.
  Bytes aligned(std::uint64_t size);

  [[nodiscard]] std::uint64_t remaining() const { return 8 * bytes_.size() - position_; }
  [[nodiscard]] std::uint64_t offset() const { return bytes_.offset() + position_ / 32 * 4; }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  Bytes bytes_;
  std::uint64_t position_ = 0;
};

/// Reads the entries of one block, and steps over the blocks in it.
class Cursor {
 public:
  explicit Cursor(const Block& block) : bits_(block.body), width_(block.width) {}
  Cursor(const Block& block, const SharedAbbreviations& shared);

  /// Null at the end. The next call overwrites it.
  const Entry* next();

 private:
  void define_abbreviation();
  void read_abbreviated(const Abbreviation& abbreviation);
  std::uint64_t scalar(std::uint64_t form, std::uint64_t number);
  std::uint64_t count();

  BitReader bits_;
  unsigned width_;
  std::span<const Abbreviation> shared_;
  std::vector<Abbreviation> own_;
  Entry entry_;
};

/// The blocks that follow the signature of `stream`. Padding may follow them.
std::vector<Block> outer_blocks(const Bytes& stream);

/// Those that the first block of its kind in `outer` defines.
SharedAbbreviations shared_abbreviations(const Block& outer);

}  // namespace diffcause::bitcode
