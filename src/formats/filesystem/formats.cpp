#include "formats/filesystem/formats.h"

namespace diffcause {

std::vector<const Format*> filesystem_formats() { return {}; }

}  // namespace diffcause
