#pragma once

// One tar entry is a header, perhaps after extensions that are themselves written as entries: GNU's long name (L)
// and long link (K), and pax records (x), which override any field. Global pax records (g) stand on their own.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/archive/tar_header.h"
#include "formats/entry.h"

namespace diffcause::tar {

using PaxRecords = std::vector<std::pair<std::string, std::string>>;

struct Extension {
  Header header;
  std::string data;
  std::string padding;  ///< less its trailing zeros
  PaxRecords records;
};

/// Throws BadInput unless `data` is nothing but `LENGTH KEY=VALUE\n` records.
PaxRecords parse_pax_records(const Bytes& data, std::uint64_t offset);

void add_fields(const Extension& extension, std::optional<std::int64_t> entry_mtime, Fields& fields);

struct Entry {
  std::vector<Extension> extensions;
  Header header;
  std::string sparse_map;  ///< as stored, if it stands in blocks of its own
  std::string padding;     ///< after the data, less its trailing zeros

  /// The value of the last pax record with this key.
  [[nodiscard]] std::optional<std::string> pax(std::string_view key) const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] EntryStatus status() const;
  /// How many bytes of data follow the header.
  [[nodiscard]] std::uint64_t stored_size() const;
  [[nodiscard]] Fields fields() const;
};

}  // namespace diffcause::tar
