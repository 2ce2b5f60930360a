#pragma once

// A zip archive is read from its end. An end record points to the central directory, and each entry of that to a
// local header, which says most of it again and is followed by the data. Nothing makes the two agree, and anything
// may lie before, between and after these parts.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/view.h"

namespace diffcause::zip {

constexpr std::string_view local_signature = "PK\3\4";
constexpr std::string_view central_signature = "PK\1\2";
constexpr std::string_view end_signature = "PK\5\6";
constexpr std::size_t end_record_size = 22;

namespace flag {
constexpr unsigned encrypted = 1;
constexpr unsigned level = 6;
constexpr unsigned has_descriptor = 8;
constexpr unsigned utf8 = 0x800;
}  // namespace flag

/// What a local header and an entry of the directory both say.
struct Header {
  Bytes bytes;
  std::uint16_t version_needed = 0;
  std::uint16_t flags = 0;
  std::uint16_t method = 0;
  std::uint32_t dos_time = 0;  ///< the date in the upper half
  std::uint32_t crc = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  std::string_view name;
  Bytes extra;
};

struct Entry : Header {
  std::uint8_t version_made_by = 0;
  std::uint8_t host = 0;
  std::uint16_t disk = 0;
  std::uint16_t internal_attributes = 0;
  std::uint32_t external_attributes = 0;
  std::uint64_t offset = 0;  ///< of the local header, as stated
  std::string_view comment;

  std::optional<Header> local;  ///< none if it is unreadable, or lies inside another entry
  std::uint64_t gap_before = 0;
  Bytes data;
  Bytes descriptor;  ///< empty unless there is one that agrees with the directory
};

struct Archive {
  Bytes bytes;
  std::vector<Entry> entries;
  Bytes directory;
  /// How far the directory lies behind its stated place, if one reckons back from the end record.
  std::int64_t displacement = 0;
  bool directory_first = false;  ///< as Mozilla arranges it

  std::vector<Bytes> end_records;
  Fields end_fields;
  std::vector<std::string> damage;
};

/// Of an entry, or of the archive.
Field comment_field(std::string_view comment);

/// Without a directory, as when the file is cut short, the entries come from the local headers.
Archive read_archive(const Bytes& bytes);

}  // namespace diffcause::zip
