#pragma once

// A sparse file is stored as its pieces, with a map of where each belongs. GNU tar has had four places for the map:
// the header and blocks after it (type S), repeated pax records (0.0), one pax record (0.1), and the data (1.0).

#include "formats/archive/tar_entry.h"

namespace diffcause::tar {

/// Reads the blocks that continue the map of an entry of type S.
void read_sparse_blocks(StreamReader& input, Entry& entry);

/// The file that `stored` stands for: itself, unless the entry is sparse. A map in the data moves to the entry.
Bytes expand_sparse(Entry& entry, Bytes stored, std::uint64_t real_size, Workspace& workspace);

}  // namespace diffcause::tar
