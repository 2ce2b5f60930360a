#pragma once

// Excluded members and external programs are skipped as the comparison goes. All other filters work on the finished
// tree, so that what they take out cannot come back as raw bytes.

#include <string>

#include "compare/options.h"
#include "model/difference.h"

namespace diffcause {

Gap filtered_gap();

bool excludes_name(const Filters& filters, const std::string& name);
bool excludes_command(const Filters& filters, std::string_view command);

void apply_filters(Difference& root, const Filters& filters, std::size_t context_lines);

}  // namespace diffcause
