#include "formats/archive/formats.h"

namespace diffcause {

std::vector<const Format*> archive_formats() { return {&tar_format, &ar_format}; }

}  // namespace diffcause
