#pragma once

// Symbol versioning has three sections: the versions that a file defines, those that it needs from each library, and
// an index into either for each dynamic symbol. The first two are linked lists of records, each with a list of names.

#include <map>
#include <vector>

#include "formats/elf/image.h"

namespace diffcause::elf {

/// A version that is defined or needed, or the parent of a defined one, which has only a name.
struct VersionName {
  std::uint64_t position = 0;  ///< in the section
  Bytes bytes;
  std::uint32_t name_offset = 0;
  std::uint32_t hash = 0;
  std::uint16_t flags = 0;
  std::uint16_t index = 0;
  std::uint32_t next = 0;
};

/// A definition and its parents, or a library and what is needed from it.
struct VersionRecord {
  std::uint64_t position = 0;
  Bytes bytes;
  std::uint16_t revision = 0;
  std::uint16_t count = 0;
  std::uint32_t file_offset = 0;  ///< of the library's name
  std::uint16_t flags = 0;        ///< these three are of a definition
  std::uint16_t index = 0;
  std::uint32_t hash = 0;
  std::uint32_t first_name = 0;
  std::uint32_t next = 0;
  std::vector<VersionName> names;
};

/// The records of a VERDEF or VERNEED section, as far as their links stay inside it.
std::vector<VersionRecord> read_version_records(const Image& image, const Section& section);

/// The hash that a record should hold for this name.
std::uint32_t version_hash(std::string_view name);

/// Tells the version of each dynamic symbol. It must not outlive the image.
class SymbolVersions {
 public:
  static constexpr std::uint16_t hidden_bit = 0x8000;

  struct Version {
    std::uint16_t index = 0;
    bool needed = false;  ///< from another file, and not defined here
    std::uint32_t name_offset = 0;
    StringTable strings;

    [[nodiscard]] std::string_view name() const { return strings.at(name_offset); }
  };

  explicit SymbolVersions(const Image& image);

  /// The entry of the VERSYM section for a symbol; 0 if there is none.
  [[nodiscard]] std::uint16_t entry(std::size_t symbol_index) const;
  /// Null if the entry says local or global, or names nothing.
  [[nodiscard]] const Version* find(std::uint16_t entry) const;

 private:
  const Image& image_;
  Bytes entries_;
  std::map<std::uint16_t, Version> versions_;
};

}  // namespace diffcause::elf
