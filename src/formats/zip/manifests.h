#pragma once

// The text files in which wheels and jars record the digests of their other members.

#include <string_view>
#include <vector>

#include "io/digest.h"

namespace diffcause::zip {

constexpr std::string_view jar_manifest_name = "META-INF/MANIFEST.MF";

bool is_wheel_record(std::string_view name);
/// Whether `name` lies directly in META-INF, and ends with `suffix`.
bool is_in_meta_inf(std::string_view name, std::string_view suffix);

/// The algorithms that a RECORD or a manifest uses.
std::vector<DigestAlgorithm> digests_named_in(std::string_view text);

}  // namespace diffcause::zip
