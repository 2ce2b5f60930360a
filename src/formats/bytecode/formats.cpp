#include "formats/bytecode/formats.h"

namespace diffcause {

std::vector<const Format*> bytecode_formats() { return {}; }

}  // namespace diffcause
