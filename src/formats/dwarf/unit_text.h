#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/dwarf/session.h"

namespace diffcause::dwarf {

/// Where a unit was compiled, to be taken off its paths.
struct BuildDirectory {
  std::string_view directory;
  /// The start of `directory` that paths outside it may share, as when objects are built apart from their sources.
  std::string_view root;

  [[nodiscard]] std::string relative(std::string_view path) const;
};

struct UnitText {
  /// Its files, entries and lines, without its producer, its build directory, or any offset or address.
  std::string text;
  std::vector<std::string> files;  ///< as stored
};

/// Throws BadInput.
UnitText unit_text(Session& session, const Unit& unit, const BuildDirectory& build);

struct Producer {
  std::string compiler;
  std::string options;
};

Producer split_producer(std::string_view producer);

}  // namespace diffcause::dwarf
