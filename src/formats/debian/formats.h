#pragma once

#include "formats/format.h"

namespace diffcause {

extern const Format deb_format;
extern const Format md5sums_format;

namespace debian {
extern const Format buildinfo_format;
extern const Format changes_format;
extern const Format control_format;
extern const Format dsc_format;
}  // namespace debian

/// In order of precedence.
std::vector<const Format*> debian_formats();

}  // namespace diffcause
