#pragma once

// The result of a comparison, as plain data. Strings hold the inputs' bytes as they are; outputs escape them.

#include <string>
#include <vector>

#include "model/change.h"
#include "model/diff_text.h"
#include "model/portrait.h"
#include "model/standing.h"

namespace diffcause {

/// A digest, in hexadecimal, computed from a member that differs or was renamed. Empty for a side that lacks it.
struct MemberDigest {
  std::string left;
  std::string right;
  std::string member;
};

/// The title of the side that lacks a member.
constexpr std::string_view absent_title = "/dev/null";

/// Ends a changed instruction that only hands a number of a source line to a logger.
constexpr std::string_view line_number_note = "  # line number";

struct ListedFunction {
  std::string name;
  std::string_view change;  ///< `changed`, `added` or `removed`
};

struct Difference {
  enum class Role {
    file,      ///< a pair of files or members
    part,      ///< of one of those, such as a method
    function,  ///< of machine code
    stub,      ///< code that the linker made to reach an import
    view,      ///< one way to look at any of them
  };
  /// What the lines of a diff are.
  enum class Rows { lines, xxd, readelf_hex };

  std::string left_title;
  std::string right_title;
  std::vector<std::string> comments;
  DiffText diff;  ///< unified, from the first `@@` to a final newline; may be empty
  Rows rows = Rows::lines;
  std::vector<Difference> children;

  Role role = Role::view;
  std::string format;  ///< the id of a file's format
  /// What each file says of the programs that made it, with a line for each statement.
  Sides<std::string> makers;

  /// What the explanation calls a view, if not its title: a section's name says more than the command that dumps it.
  std::string name;
  /// They account for all of `diff`, unless that only echoes other nodes.
  std::vector<Change> changes;
  bool is_echo = false;
  /// Those that are too many to have a node each. Its one change stands for all of them.
  std::vector<ListedFunction> functions;
  /// Its changes may show a cause, but prove none that is real, as with `strings` in a stored report.
  bool is_hint = false;
  /// Left here by the explanation, for `--ignore` and the HTML report.
  std::vector<Mark> marks;

  /// These two are filled in only for the HTML report. A binary file is cut into equal stretches, and each is true if
  /// it holds a change; an image that browsers can show is kept whole, left and then right.
  std::vector<bool> change_map;
  std::vector<std::string> images;

  /// For a review: of each member that the other side lacks, and of the file itself, without a name, if that is asked.
  Sides<std::vector<Portrait>> portraits;

  std::vector<MemberDigest> digests;
  std::vector<Gap> gaps;

  [[nodiscard]] bool empty() const { return diff.empty() && comments.empty() && children.empty(); }

  /// Tells both the reader and the explanation that something went unexamined.
  void note_gap(Gap::Reason reason, const std::string& why) {
    comments.push_back(why);
    gaps.push_back({reason, why});
  }
};

}  // namespace diffcause
