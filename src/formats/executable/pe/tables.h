#pragma once

// The tables that say what the code of an image refers to. Each function throws BadInput.

#include <cstdint>
#include <string>
#include <vector>

#include "formats/executable/pe/image.h"
#include "formats/executable/records.h"

namespace diffcause::executable::pe {

struct Import {
  std::string library;
  std::string name;         ///< or `#` and an ordinal
  std::uint64_t slot = 0;   ///< where the loader writes its address
  std::uint64_t thunk = 0;  ///< what names it in the lookup table
  bool delayed = false;
};

struct Export {
  std::uint64_t ordinal = 0;
  std::uint32_t address = 0;
  std::vector<std::string> names;
  std::string forwarded_to;
};

struct Symbol {
  std::string_view name;
  std::uint32_t value = 0;   ///< in a section, the offset from its start
  std::int16_t section = 0;  ///< from 1
  std::uint16_t type = 0;
  std::uint8_t storage_class = 0;
  Bytes auxiliary;
};

struct BaseRelocation {
  std::uint64_t address = 0;
  unsigned type = 0;
};

std::vector<Import> read_imports(const Image& image);
std::vector<Export> read_exports(const Image& image);
/// `names` is made from the image's string table.
std::vector<Symbol> read_symbols(const Image& image, StringTable& names);
std::string auxiliary_text(const Symbol& symbol);
std::vector<BaseRelocation> read_base_relocations(const Image& image);
/// From the exception table, which x86-64 and ARM have. It leaves out functions that call nothing.
std::vector<std::uint32_t> read_function_starts(const Image& image);

}  // namespace diffcause::executable::pe
