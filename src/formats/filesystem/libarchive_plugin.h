#pragma once

#include "formats/format.h"

namespace diffcause {

/// Each adds the members of an archive, and their listing.
struct LibarchivePlugin {
  Describe seven_zip;
  Describe xar;
};

}  // namespace diffcause
