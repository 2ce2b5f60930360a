#pragma once

#include <filesystem>
#include <vector>

#include "formats/view.h"

namespace diffcause {

/// Whether a file on disk has an access control list or capabilities, which grant rights as its mode does.
bool has_privileges(const std::filesystem::path& path);
/// Those two, of a regular file or directory.
std::vector<View> privilege_views(const std::filesystem::path& path);

/// The access control lists, flags and extended attributes of a regular file or directory on disk.
std::vector<View> attribute_views(const std::filesystem::path& path);

}  // namespace diffcause
