#pragma once

// One side of a comparison of programs, cut into functions, with every address that it holds.

#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compare/code/address_index.h"
#include "compare/code/function.h"
#include "formats/code/program.h"

namespace diffcause {

using Pointer = std::reference_wrapper<const Fixup>;

struct Binary {
  /// Reads the program's details. `functions` stay empty.
  explicit Binary(const Program& source, Extent extent = Extent::everything);

  const Program& program;
  ProgramDetails details;  ///< with its landmarks and fixups by address
  /// The fixups outside code, and what else in data turns out to be an address. By address.
  std::vector<Pointer> pointers;
  std::deque<Fixup> found_pointers;  ///< those of them that are not among the details
  std::vector<Function> functions;   ///< by address

  /// These keep the indexes right, so the two lists are never changed in another way.
  void set_functions(std::vector<Function> all);
  void set_pointers(std::vector<Pointer> all);

  /// Those from `begin` up to `end`.
  [[nodiscard]] std::span<const Fixup> fixups_in(std::uint64_t begin, std::uint64_t end) const;
  [[nodiscard]] std::span<const Pointer> pointers_in(std::uint64_t begin, std::uint64_t end) const;

  [[nodiscard]] Function* function_at(std::uint64_t address);
  [[nodiscard]] const Function* function_at(std::uint64_t address) const;
  /// Less bit 0, which in a pointer to ARM code says that it is Thumb.
  [[nodiscard]] std::uint64_t without_mode(std::uint64_t address) const;
  /// The data object that a symbol says `address` is in.
  [[nodiscard]] const Landmark* object_at(std::uint64_t address) const;
  /// What the slot at `address` holds; null if that is no slot, or holds no address.
  [[nodiscard]] const Fixup* slot_at(std::uint64_t address) const;
  /// The text from `address` up to a NUL, if it is read-only data and looks like text.
  [[nodiscard]] std::optional<std::string_view> string_at(std::uint64_t address) const;
  /// Whether text runs on into the string at `address`. StringTails knows whether that text is a string itself.
  [[nodiscard]] bool is_inside_string(std::uint64_t address) const;

  /// What is there, for a reader: a function, an import, a string, an object, or else a place in a section.
  [[nodiscard]] std::string name_of(std::uint64_t address) const;
  [[nodiscard]] std::string name_of(const Fixup& fixup) const;

 private:
  AddressIndex fixup_index_;
  AddressIndex pointer_index_;
  AddressIndex function_index_;
};

}  // namespace diffcause
