#include "formats/bytecode/llvm/bitstream.h"

#include <algorithm>

#include "io/errors.h"

namespace diffcause::bitcode {
namespace {

enum EntryId : std::uint8_t { end_of_block, start_of_block, definition, spelt_record, first_abbreviation };
enum Form : std::uint8_t { literal, fixed_width, variable_width, array, letter, blob };

constexpr std::uint64_t widest = 32;
/// A literal takes no room in a record, so this bounds how many operands a few bits can stand for.
constexpr std::uint64_t longest_abbreviation = 64;

Block read_block(BitReader& bits, std::uint64_t offset) {
  const std::uint64_t id = bits.variable(8);
  const std::uint64_t width = bits.variable(4);
  if (width < 2 || width > widest) bits.fail("a block of bitcode has an impossible width");
  bits.aligned(0);
  return {id, static_cast<unsigned>(width), offset, bits.aligned(4 * bits.fixed(32))};
}

}  // namespace

std::string Entry::text(std::size_t first) const {
  std::string characters;
  for (std::size_t i = first; i < operands.size(); ++i) characters += static_cast<char>(operands[i]);
  return characters;
}

std::uint64_t BitReader::fixed(std::uint64_t width) {
  if (width > remaining()) fail("the bitcode ends too soon");
  const std::string_view bytes = bytes_.view().substr(position_ / 8, (position_ % 8 + width + 7) / 8);
  std::uint64_t window = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) window |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << 8 * i;
  const std::uint64_t value = window >> position_ % 8 & ((std::uint64_t{1} << width) - 1);
  position_ += width;
  return value;
}

std::uint64_t BitReader::variable(std::uint64_t width) {
  const std::uint64_t goes_on = std::uint64_t{1} << (width - 1);
  std::uint64_t value = 0;
  for (std::uint64_t shift = 0; shift < 64; shift += width - 1) {
    const std::uint64_t chunk = fixed(width);
    const std::uint64_t digits = chunk & (goes_on - 1);
    if (digits << shift >> shift != digits) break;
    if (chunk == 0 && shift != 0) fail("a number in the bitcode has digits to spare");
    value |= digits << shift;
    if (chunk < goes_on) return value;
  }
  fail("a number in the bitcode is too large");
}

Bytes BitReader::aligned(std::uint64_t size) {
  if (fixed(-position_ % 32) != 0) fail("the padding in the bitcode is not zero");
  Bytes bytes = bytes_.slice(position_ / 8, size);
  position_ += 8 * size;
  return bytes;
}

void BitReader::fail(std::string_view problem) const { throw BadInput(problem, offset()); }

Cursor::Cursor(const Block& block, const SharedAbbreviations& shared) : Cursor(block) {
  if (const auto found = shared.find(block.id); found != shared.end()) shared_ = found->second;
}

const Entry* Cursor::next() {
  const std::uint64_t offset = bits_.offset();
  const std::uint64_t id = bits_.fixed(width_);
  entry_.type = Entry::Type::record;
  entry_.id = id;
  entry_.code = 0;
  entry_.operands.clear();
  if (!entry_.blob.empty()) entry_.blob = {};
  if (id == end_of_block) {
    bits_.aligned(0);
    if (bits_.remaining() != 0) bits_.fail("a block of bitcode ends before its stated size");
    return nullptr;
  }
  if (id == start_of_block) {
    entry_.type = Entry::Type::block;
    entry_.block = read_block(bits_, offset);
  } else if (id == definition) {
    define_abbreviation();
  } else if (id == spelt_record) {
    entry_.code = bits_.variable(6);
    for (std::uint64_t left = count(); left > 0; --left) entry_.operands.push_back(bits_.variable(6));
  } else if (const std::uint64_t index = id - first_abbreviation; index < shared_.size() + own_.size()) {
    read_abbreviated(index < shared_.size() ? shared_[index] : own_[index - shared_.size()]);
  } else {
    bits_.fail("a record of bitcode uses an abbreviation that is not defined");
  }
  return &entry_;
}

void Cursor::define_abbreviation() {
  entry_.type = Entry::Type::abbreviation;
  const std::uint64_t size = bits_.variable(5);
  if (size == 0 || size > longest_abbreviation) bits_.fail("an abbreviation in the bitcode has an impossible size");
  bool is_element = false;
  for (std::uint64_t i = 0; i < size; ++i) {
    const bool is_literal = bits_.fixed(1) != 0;
    const std::uint64_t form = is_literal ? std::uint64_t{literal} : bits_.fixed(3);
    const bool has_width = form == fixed_width || form == variable_width;
    const std::uint64_t number = is_literal ? bits_.variable(8) : has_width ? bits_.variable(5) : 0;
    const bool takes_bits = form == letter || (has_width && number != 0);
    const bool is_valid = form == array  ? i > 0 && i + 2 == size
                          : form == blob ? i > 0 && i + 1 == size
                          : has_width    ? number <= widest && (form == fixed_width || number != 1)
                                         : is_literal || form == letter;
    if (!is_valid || (is_element && !takes_bits)) bits_.fail("an abbreviation in the bitcode is malformed");
    entry_.operands.insert(entry_.operands.end(), {form, number});
    is_element = form == array;
  }
  own_.push_back(entry_.operands);
}

void Cursor::read_abbreviated(const Abbreviation& abbreviation) {
  entry_.code = scalar(abbreviation[0], abbreviation[1]);
  for (std::size_t i = 2; i < abbreviation.size(); i += 2) {
    if (abbreviation[i] == array) {
      i += 2;
      for (std::uint64_t left = count(); left > 0; --left)
        entry_.operands.push_back(scalar(abbreviation[i], abbreviation[i + 1]));
    } else if (abbreviation[i] == blob) {
      entry_.blob = bits_.aligned(count());
      bits_.aligned(0);
    } else {
      entry_.operands.push_back(scalar(abbreviation[i], abbreviation[i + 1]));
    }
  }
}

std::uint64_t Cursor::scalar(std::uint64_t form, std::uint64_t number) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  if (form == letter) return letters[bits_.fixed(6)];
  if (form == literal || number == 0) return number;
  return form == fixed_width ? bits_.fixed(number) : bits_.variable(number);
}

std::uint64_t Cursor::count() {
  const std::uint64_t items = bits_.variable(6);
  if (items > bits_.remaining()) bits_.fail("a record of bitcode is longer than its block");
  return items;
}

std::vector<Block> outer_blocks(const Bytes& stream) {
  constexpr std::uint64_t header_bits = 64;
  std::vector<Block> blocks;
  for (BitReader bits(stream.from(4)); bits.remaining() > header_bits;) {
    const std::uint64_t offset = bits.offset();
    if (bits.fixed(2) != start_of_block) break;
    blocks.push_back(read_block(bits, offset));
  }
  return blocks;
}

SharedAbbreviations shared_abbreviations(const Block& outer) {
  constexpr std::uint64_t chooses_block = 1;
  Cursor cursor(outer);
  const Entry* entry = cursor.next();
  while (entry != nullptr && (entry->type != Entry::Type::block || entry->block.id != info_block))
    entry = cursor.next();
  if (entry == nullptr) return {};

  SharedAbbreviations shared;
  std::uint64_t id = 0;
  for (Cursor info(entry->block); (entry = info.next()) != nullptr;) {
    if (entry->is_record(chooses_block)) id = (*entry)[0];
    if (entry->type == Entry::Type::abbreviation) shared[id].push_back(entry->operands);
  }
  return shared;
}

}  // namespace diffcause::bitcode
