#pragma once

// DWARF describes a program to a debugger. It is a list of units, one for each source file, and each unit has a tree
// of entries and a table of source lines. `dwz` moves what several programs share to an alternate file.
//
// libdw reads it, but never sees the input: it gets an ELF file of our own making with just the DWARF sections,
// decompressed and relocated. That file names no other, so libdw has nothing to open.

#include <elfutils/libdw.h>

#include <bit>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/allowance.h"
#include "io/bytes.h"

namespace diffcause::dwarf {

struct Sections {
  std::endian byte_order = std::endian::little;
  std::map<std::string, Bytes> by_name;
};

struct Unit {
  Dwarf_Die root{};
  std::string name;  ///< these three are empty where the unit does not say
  std::string directory;
  std::string producer;
};

/// An open libdw handle. Only one thread at a time may use it, or anything that came from it.
class Session {
 public:
  /// Throws BadInput.
  explicit Session(const Sections& sections, std::unique_ptr<Session> alternate = nullptr);

  /// Throws BadInput.
  std::vector<Unit> units();
  /// Bounds the text that is made from this file.
  Allowance& allowance() { return allowance_; }

 private:
  std::unique_ptr<Session> alternate_;
  std::string image_;
  Allowance allowance_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
};

/// Throws BadInput with libdw's last error.
[[noreturn]] void fail();

/// Empty if the entry lacks it. Unlike `dwarf_diename`, it never looks for the file of a split unit.
std::string_view string_of(Dwarf_Die& entry, unsigned attribute);

}  // namespace diffcause::dwarf
