#pragma once

// The result of a comparison, as plain data. Strings hold the inputs' bytes as they are; outputs escape them.

#include <optional>
#include <string>
#include <vector>

#include "tree/kind.h"

namespace diffcause {

/// One value that changed. A side that lacks it has none.
struct Fact {
  Kind kind = Kind::content;
  std::string member;  ///< the member of the enclosing file that it is about, if any
  std::string name;
  std::optional<std::string> left;
  std::optional<std::string> right;
};

/// A digest, in hexadecimal, computed from a member that differs or was renamed. Empty for a side that lacks it.
struct MemberDigest {
  std::string left;
  std::string right;
};

/// The title of the side that lacks a member.
constexpr std::string_view absent_title = "/dev/null";

struct Difference {
  /// A pair of files or members; a part of one, such as a method; or one way to look at either.
  enum class Role { file, part, view };
  /// What the lines of a diff are.
  enum class Rows { lines, xxd, readelf_hex };

  std::string left_title;
  std::string right_title;
  std::vector<std::string> comments;
  std::string diff;  ///< unified, from the first `@@` to a final newline; may be empty
  Rows rows = Rows::lines;
  std::vector<Difference> children;

  Role role = Role::view;
  std::string format;  ///< the id of a file's format

  /// If there are any, they account for all of `diff`. Otherwise each changed line is of `kind`.
  std::vector<Fact> facts;
  Kind kind = Kind::text;

  /// These two are filled in only for the HTML report. A binary file is cut into equal stretches, and each is true if
  /// it holds a change; an image that browsers can show is kept whole, left and then right.
  std::vector<bool> change_map;
  std::vector<std::string> images;

  std::vector<MemberDigest> digests;
  /// Why something here went unexamined.
  std::vector<std::string> gaps;

  [[nodiscard]] bool empty() const { return diff.empty() && comments.empty() && children.empty(); }

  /// Tells both the reader and the explanation that something went unexamined.
  void note_gap(const std::string& why) {
    comments.push_back(why);
    gaps.push_back(why);
  }
};

}  // namespace diffcause
