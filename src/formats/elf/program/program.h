#pragma once

// An ELF file as a Program. The files of this folder each read one kind of detail.

#include <memory>
#include <set>

#include "formats/code/program.h"
#include "formats/elf/image.h"
#include "formats/elf/symbols.h"
#include "io/allowance.h"

namespace diffcause::elf {

/// Null if its sections are damaged, overlap or are absent, since they could not then be trusted to cover the code.
std::shared_ptr<const Program> make_program(const std::shared_ptr<const Image>& image);

/// Whether a Program accounts for this section's dump.
bool is_part_of_program(const Section& section);
/// A kernel module lists a checksum of the type of each import, and the kernel refuses it unless they match.
bool is_table_of_module_versions(const Section& section);

/// An image with an address for each loaded section. An object file has none, so it is given some.
struct Loaded {
  const Image& image;
  const Program& program;
  std::vector<std::uint64_t> addresses;  ///< by section index
  std::map<std::size_t, SymbolTable> symbol_tables;
  Allowance& allowance;
  Extent extent = Extent::everything;

  /// For text that many entries could repeat, such as a name. Throws BadInput once there is too much of it.
  template <typename Text>
  [[nodiscard]] Text counted(Text text) const {
    allowance.spend(text.size());
    return text;
  }
  [[nodiscard]] bool is_object() const { return image.header().type == ET_REL; }
  /// Nothing for a symbol whose value is no address.
  [[nodiscard]] std::optional<std::uint64_t> address_of(const Symbol& symbol) const;
};

/// Whether it takes up addresses of its own.
bool is_loaded(const Section& section);

/// By section index. Those of an object file are made up.
std::vector<std::uint64_t> section_addresses(const Image& image);

bool is_mips_frame_table(const Section& section);
bool is_arm_index(const Image& image, const Section& section);

void add_stubs(const Loaded& file, ProgramDetails& out);
/// Needs the landmarks.
void add_arm_index(const Loaded& file, ProgramDetails& out);
void add_landmarks(const Loaded& file, ProgramDetails& out);
void add_fixups(const Loaded& file, ProgramDetails& out);
/// These two need the fixups, and take away those that they use.
void add_unwind_tables(const Loaded& file, ProgramDetails& out);
void add_stack_trace_tables(const Loaded& file, ProgramDetails& out);
/// Needs the unwind tables, and the landmarks that come of them.
void add_table_pointers(const Loaded& file, ProgramDetails& out);
/// Whether that finds all the addresses in the section, so that nothing else in it is one.
bool has_known_layout(const Loaded& file, const LoadedSection& section);
void add_code_notes(const Loaded& file, ProgramDetails& out);
void add_header_tables(const Loaded& file, ProgramDetails& out);
void add_symbol_tables(const Loaded& file, ProgramDetails& out);
void add_hash_tables(const Loaded& file, ProgramDetails& out);

/// Hands out the fixups of a table to its reader, which then accounts for them.
class TableFixups {
 public:
  /// They must be in the order of their addresses.
  explicit TableFixups(std::vector<Fixup>& fixups) : fixups_(fixups) {}

  /// Null if there is none at `place`.
  const Fixup* take(std::uint64_t place);
  void remove_taken();

 private:
  std::vector<Fixup>& fixups_;
  std::set<std::uint64_t> taken_;  ///< their places
};

/// Stands for bytes that follow from nothing else, so that any change in them shows.
AddressTable::Row opaque_row(std::string_view what, const Bytes& bytes);

}  // namespace diffcause::elf
