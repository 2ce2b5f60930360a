#pragma once

// A file of machine code, whatever its format: what is loaded where, and what refers to what.
//
// One changed function shifts every address after it. To tell a change from a shift, the comparison needs each address
// in the file as an address, and not as bytes. Those in instructions it finds itself; the format gives it the rest.

#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/bytes.h"
#include "io/range.h"
#include "io/thin_string.h"
#include "model/kind.h"
#include "model/use.h"

namespace diffcause {

enum class Machine { unknown, x86, arm, arm64, ppc64, riscv, s390x, loongarch, mips, wasm };

struct LoadedSection {
  enum class Role {
    code,
    data,
    slots,  ///< words in no meaningful order, each known by what it points to, as in a GOT
    table,  ///< accounted for by a view or an AddressTable
    open,   ///< zeros that the file does not describe, so that not even their end is known
  };

  std::string name;
  Role role = Role::data;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  bool writable = false;
  Bytes bytes;               ///< all of it, or none if it is filled with zeros on loading
  bool may_be_list = false;  ///< the program can learn its bounds, and so depend on the order of its objects

  [[nodiscard]] std::uint64_t end() const { return address + size; }
  [[nodiscard]] bool holds_constants() const { return role == Role::data && !writable && !bytes.empty(); }
};

/// A function or data object. One that only an unwind table or an entry point tells of has no name.
struct Landmark {
  enum class Type { data, function, stub };
  enum class Mode { unknown, arm, thumb };

  std::string name;
  Type type = Type::function;
  std::uint64_t address = 0;
  std::uint64_t size = 0;  ///< 0 if unknown
  Mode mode = Mode::unknown;
  /// A view accounts for this object. Its section has zeros in its place, and their number may change.
  bool is_blank = false;
};

// The types of the fixups that no relocation stands behind. They are judged differently, so no two may be equal.
constexpr std::uint32_t jump_table_entry = UINT32_MAX;
/// The layout of the file tells of it.
constexpr std::uint32_t implied = jump_table_entry - 1;
/// It singles out an instruction, and so does not tell that a function starts there.
constexpr std::uint32_t instruction_mark = implied - 1;
/// It may be a mere number, so it is not always a change if that stays while its target moves.
constexpr std::uint32_t guessed_pointer = instruction_mark - 1;
/// The further types of a format count down from here.
constexpr std::uint32_t own_fixup_types = guessed_pointer - 1;

/// A place that holds an address, or will once it is linked or loaded.
struct Fixup {
  std::uint64_t address = 0;
  std::uint8_t size = 0;  ///< how many bytes there say no more than the fields below do
  /// `target` is right only if the distance counts from `address`, and not from the end of an instruction or the
  /// start of a jump table.
  bool is_distance = false;
  std::uint32_t type = 0;
  ThinString symbol;  ///< what it refers to by name, with `addend`
  std::int64_t addend = 0;
  std::optional<std::uint64_t> target;  ///< what it refers to by address

  /// Without its version or library.
  [[nodiscard]] std::string_view bare_symbol() const { return symbol.view().substr(0, symbol.view().find('@')); }
};

/// A table with its addresses kept apart from its text.
struct AddressTable {
  struct Row {
    std::string text;
    std::vector<std::uint64_t> addresses;
    /// What may change whenever the function or object at the first address does: its size, or how to unwind it.
    std::string dependent;
    bool only_dependent = false;  ///< the row may even come and go then
    /// If this is known, `text` is a value whose shape may name a cause. Any other row that changes is content.
    Use use = Use::unknown;
    std::string name;  ///< of that value
  };

  std::string title;
  Kind kind = Kind::text;
  bool ordered = false;
  std::vector<Row> rows;
};

/// Data that the loader or another tool acts on, although no code refers to it.
struct KnownUse {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Use use = Use::loaded;
  std::string witness;
};

/// The parts of a program that take time to read.
struct ProgramDetails {
  std::vector<Landmark> landmarks;  ///< of two at one address, the first gives the name
  std::vector<Fixup> fixups;
  /// With the sections, these account for all that the file's `by_address` views show.
  std::vector<AddressTable> tables;
  /// `main.c:147` for an address in code, or nothing. It may be unset, and is safe to call from any thread.
  std::function<std::string(std::uint64_t)> source_line;
};

/// What a format may leave out, since it takes time and is not always wanted.
enum class Extent {
  everything,
  addresses,  ///< the tables are not wanted
  code,       ///< nor are the fixups in data, which can be millions
};

struct Program {
  Machine machine = Machine::unknown;
  std::endian byte_order = std::endian::little;
  std::size_t word_size = 8;
  /// It is linked for one address and has no fixups, so any number that lies inside it is taken for an address.
  bool is_fixed = false;
  /// Code that spells no address as a plain number even then.
  Range relative_code;
  /// It is the separate debug file of another, and has no code or data of its own.
  bool is_debug_file = false;
  /// Its functions take their arguments as those of Windows do.
  bool is_for_windows = false;
  /// What code counts from to reach its data, on the machines that work so.
  std::optional<std::uint64_t> global_pointer;
  /// On MIPS, a slot below this address that holds a multiple of 64 KiB is only the high part of an address.
  std::uint64_t end_of_page_slots = 0;

  std::vector<LoadedSection> sections;  ///< by address, without overlaps
  /// The offset and size of each part of the file. While these are equal on both sides, no table has shifted.
  std::vector<std::uint64_t> placement;
  /// What else decides where code refers to, such as the relocations of an object file.
  std::vector<Bytes> links;
  std::vector<KnownUse> known_uses;

  /// Throws BadInput.
  std::function<ProgramDetails(Extent)> details;

  [[nodiscard]] const LoadedSection* section_at(std::uint64_t address) const;
  /// The number of `size` bytes that is loaded at `address`, if the file holds it.
  [[nodiscard]] std::optional<std::uint64_t> number_at(std::uint64_t address, std::size_t size) const;
  /// Each aligned word of a section whose value `may_be_address`, as a fixup of `type`.
  [[nodiscard]] std::vector<Fixup> bare_addresses(const LoadedSection& section, std::uint32_t type,
                                                  const std::function<bool(std::uint64_t)>& may_be_address) const;
};

}  // namespace diffcause
