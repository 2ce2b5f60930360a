#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format ar_format;
extern const Format bzimage_format;
extern const Format cpio_format;
extern const Format rpm_format;
extern const Format tar_format;
extern const Format uimage_format;

/// In order of precedence.
std::vector<const Format*> archive_formats();

}  // namespace diffcause
