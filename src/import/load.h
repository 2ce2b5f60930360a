#pragma once

// Rebuild services keep diffoscope's report and throw the packages away. These read one back into a tree.

#include <string>
#include <string_view>

#include "model/difference.h"

namespace diffcause {

/// Reads a text or JSON report, compressed or not; `-` is standard input. One that is cut short gives what it has.
/// Throws std::runtime_error, naming the file, if it is no report.
Difference load_report(const std::string& path);

/// The same for a report that is already in memory. Throws BadInput if the text does not even start as one.
Difference parse_report(std::string_view text);
/// Its two forms, without any changes.
Difference parse_text_report(std::string_view text);
Difference parse_json_report(std::string_view text);

/// Works out from titles and lines what a comparison would have known: which nodes are files, and what their lines
/// mean.
void infer_changes(Difference& root);

/// No report nests deeper, and everything that walks a tree recurses.
constexpr std::size_t deepest_report = 600;

}  // namespace diffcause
