#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/bytes.h"

namespace diffcause {

/// What a SQLite database holds outside its tables and indexes, whose first pages are `roots`: the bytes of free pages,
/// free blocks and unallocated space, but for zeros and for stale copies of what is still in use. Throws BadInput.
std::string sqlite_unused_bytes(const Bytes& pages, std::uint64_t page_size, std::vector<std::uint32_t> roots);

}  // namespace diffcause
