#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/deadline.h"
#include "io/regex.h"
#include "io/workspace.h"

namespace diffcause {

class Observer;

/// What the user does not want to see. Whatever these leave out makes the verdict incomplete.
struct Filters {
  std::vector<std::string> excluded_names;  ///< shell patterns
  std::vector<Regex> excluded_commands;
  std::vector<Regex> masks;
  /// Leave the modes, owners and times of archive members out, too.
  bool only_names_of_members = false;
  std::size_t max_lines_in_a_row = 0;  ///< 0 for no limit
};

struct CompareOptions {
  /// Whether to compare the mode, owner and time of files on disk. `automatic` does so for two directories.
  enum class Metadata { automatic, compared, excluded };
  /// Whether to look for separate debug files. `automatic` does so among the inputs; `beside` also next to them.
  enum class DebugFiles { never, automatic, beside };

  std::size_t context_lines = 7;
  std::size_t max_container_depth = 50;
  std::size_t max_input_lines = 0;  ///< of one view; 0 for no limit
  /// How many functions of one program are shown with their instructions; 0 for no limit.
  std::size_t max_functions = 0;
  /// The TLSH distance below which renamed members pair. With 0, none pair at all.
  std::size_t fuzzy_threshold = 110;
  /// Show what only follows from moved code and data, too.
  bool force_details = false;
  /// Compare a member that one side lacks with an empty one.
  bool absent_is_empty = false;
  /// Follow an input that is itself a link. Links inside directories are never followed.
  bool follow_links = true;
  bool extended_attributes = false;
  /// Find and read the changed lines of texts, which only the explanation needs.
  bool reads_lines = true;
  /// Whether a report will print the diffs. If not, a dump or an echo shows only its first change. The other diffs are
  /// read for the explanation.
  bool is_reported = true;
  /// Keep what only a graphical report can show.
  bool illustrate = false;
  /// If it is set, the members that one side lacks are portrayed, and so are the changed files with these names.
  std::optional<Regex> portrayed_texts;
  MemoryBudget memory_budget;
  Limits limits;
  Metadata metadata = Metadata::automatic;
  DebugFiles debug_files = DebugFiles::automatic;
  Filters filters;
  Deadline deadline;
  Observer* observer = nullptr;
};

}  // namespace diffcause
