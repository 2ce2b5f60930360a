#include "formats/zip/formats.h"

namespace diffcause {

std::vector<const Format*> zip_formats() { return {}; }

}  // namespace diffcause
