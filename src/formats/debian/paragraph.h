#pragma once

// Debian's control syntax: lines of `Name: value`, continued on lines that start with a blank. The paragraph may be
// wrapped in an OpenPGP cleartext signature.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes.h"

namespace diffcause::debian {

struct ControlField {
  std::string name;
  std::string value;  ///< whole lines
  Bytes stored;
};

struct Paragraph {
  Bytes armor;  ///< what a signature puts before the fields
  std::vector<ControlField> fields;
  Bytes ending;  ///< blank lines, and the signature
  bool crlf = false;

  /// Null if there is none.
  [[nodiscard]] const ControlField* find(std::string_view name) const;
};

/// Nothing, unless `bytes` are exactly one paragraph.
std::optional<Paragraph> parse_paragraph(const Bytes& bytes);

}  // namespace diffcause::debian
