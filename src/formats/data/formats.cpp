#include "formats/data/formats.h"

namespace diffcause {

std::vector<const Format*> data_formats() { return {}; }

}  // namespace diffcause
