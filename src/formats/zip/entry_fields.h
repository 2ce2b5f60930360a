#pragma once

#include "formats/zip/archive.h"
#include "model/access.h"

namespace diffcause::zip {

/// All that the headers of an entry say, except for the CRC and the stored size, which reading the data puts to the
/// test. The local header adds only what it says otherwise than the directory.
Fields entry_fields(const Entry& entry);

Access entry_access(const Entry& entry);

}  // namespace diffcause::zip
