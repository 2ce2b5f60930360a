#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/format.h"

namespace diffcause {

/// A view of fields that are already known.
View fields_view(std::string title, Fields fields);

/// A part that `view` shows in decoded form. If that is equal and `stored` is not, the change is of kind `packing`.
Member decoded_part(std::string name, const Bytes& stored, View view, Kind packing);

/// A `View::read` for text in which some lines hold a fingerprint in the place of bytes that cannot be shown.
/// Those bytes are not known to be harmless. The other lines have the use `otherwise`.
decltype(View::read) read_fingerprints(Use otherwise);

/// Inflates one zlib stream, which must fill `input` and yield at most `limit` bytes.
Bytes inflate_exactly(const Bytes& input, Workspace& workspace, std::uint64_t limit);

/// Skips line breaks. Accepts only the one spelling that encoding the result would give.
std::optional<Bytes> decode_base64(std::string_view text);

/// `build_time` for the value of a date field, unless it holds more than a date could.
Kind date_kind(std::string_view value);
/// `toolchain` for the name of a program, unless it holds more than a name could.
Kind tool_kind(std::string_view value);

}  // namespace diffcause
