#pragma once

// Both the signature and the header proper of an RPM package are an index of tags, and a store of their values.

#include <cstdint>
#include <string>
#include <vector>

#include "io/reader.h"
#include "model/kind.h"
#include "model/use.h"

namespace diffcause::rpm {

struct Tag {
  enum Type : std::uint32_t { character = 1, int8, int16, int32, int64, string, binary, strings, translations };

  std::uint32_t number = 0;
  std::uint32_t type = 0;
  Bytes stored;
  /// Numbers are in decimal, and binary data is one value in hexadecimal.
  std::vector<std::string> values;
};

struct Header {
  Bytes bytes;
  Bytes reserved;
  Bytes index;  ///< with all that comes before it
  std::vector<Tag> tags;

  /// None if the tag is absent.
  [[nodiscard]] const std::vector<std::string>& values(std::uint32_t number) const;
};

/// Needs a big-endian reader.
Header read_header(Reader& reader);

struct TagMeaning {
  std::string name;
  Kind kind = Kind::text;
  bool per_file = false;
};

/// What rpm does with the text of a tag.
Reading tag_reading(const std::string& name);

TagMeaning header_tag(std::uint32_t number);
TagMeaning signature_tag(std::uint32_t number);

}  // namespace diffcause::rpm
