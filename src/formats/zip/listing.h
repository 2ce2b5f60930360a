#pragma once

// The listing of Info-ZIP's zipinfo, as it prints it in UTC, less the line that names the archive.

#include <string>

#include "formats/zip/archive.h"

namespace diffcause::zip {

/// An MS-DOS time as `2015-06-24 17:40:02`. Impossible dates are kept as they are.
std::string dos_time_text(std::uint32_t dos_time);
/// The best modification time that the directory has, in the same form.
std::string mtime_text(const Entry& entry);
/// Whether the listing shows the entry's Unix mode, and not its MS-DOS attributes.
bool lists_unix_mode(const Entry& entry);

std::string listing_line(const Entry& entry);
std::string listing_heading(const Archive& archive);
std::string listing_footer(const Archive& archive);

}  // namespace diffcause::zip
