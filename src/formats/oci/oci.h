#pragma once

#include <string_view>

#include "formats/format.h"
#include "io/json_leaves.h"

namespace diffcause::oci {

extern const Format image_format;
/// An index, manifest or configuration inside an image.
extern const Format document_format;

/// Whether `text` is 64 hexadecimal digits.
bool is_sha256(std::string_view text);

/// None, unless `bytes` are a JSON object or array of a size that registries accept.
std::vector<JsonLeaf> read_document(const Bytes& bytes);

}  // namespace diffcause::oci
