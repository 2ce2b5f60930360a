#pragma once

#include <filesystem>
#include <vector>

#include "formats/view.h"

namespace diffcause {

/// The access control lists, flags and extended attributes of a regular file or directory on disk.
std::vector<View> attribute_views(const std::filesystem::path& path);

}  // namespace diffcause
