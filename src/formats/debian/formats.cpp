#include "formats/debian/formats.h"

namespace diffcause {

std::vector<const Format*> debian_formats() { return {&deb_format, &md5sums_format}; }

}  // namespace diffcause
