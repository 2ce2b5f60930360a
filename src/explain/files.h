#pragma once

// The tree, flattened to what is judged: for each file that differs, the values that changed in it.

#include <deque>
#include <string>
#include <vector>

#include "model/difference.h"

namespace diffcause {

/// The titles of the members that lead to a file, outermost first. Empty for the inputs themselves.
using Path = std::vector<std::string>;

/// One of the changes of a node.
struct Located {
  Difference* node = nullptr;
  std::size_t index = 0;
  const Difference* part = nullptr;  ///< the function, method or other part that the node is, or lies in

  [[nodiscard]] const Change& change() const { return node->changes.at(index); }
};

/// All that the places of a file need to know of it.
struct FileNames {
  Path path;
  /// What a person calls it, such as `usr/share/java/a.jar/org/A.class`. That leaves out the inputs, the payload of a
  /// compressor, and the archives into which a package divides its files. It is empty for an input.
  Sides<std::string> full_names;
  /// What the full names of its members start with.
  Sides<std::string> inside;

  /// Of a member, or of the file itself if `member` is empty.
  [[nodiscard]] std::string full_name_for(std::string_view member) const;
};

struct ChangedFile : FileNames {
  /// With the folders that its container gives it, but never those above the inputs.
  Sides<std::string> names;
  /// Its own format and then those around it, with spaces between them.
  std::string formats;
  Difference* node = nullptr;
  const ChangedFile* parent = nullptr;
  std::vector<Located> changes;
  std::vector<Gap> gaps;

  [[nodiscard]] bool is_compiled() const;
};

/// Whether a member is one of the archives into which a package divides its files, such as `data.tar.xz`.
bool is_layer(std::string_view member, const ChangedFile& package);

/// A member's name without `./` at its start.
std::string_view without_dot(std::string_view name);

/// A method's title without its signature.
std::string_view short_title(const Difference& part);

/// In the order of the report, so each comes after the file around it.
std::deque<ChangedFile> changed_files(Difference& root);

}  // namespace diffcause
