#pragma once

#include <string>
#include <vector>

#include "formats/view.h"
#include "model/difference.h"

namespace diffcause {

/// What changed between two lists of fields, split by whether some text already shows it.
struct FieldChanges {
  std::vector<Change> shown;
  std::vector<Change> unshown;

  /// `text_differs` tells whether the text beside the fields changed; if not, it shows nothing.
  void add(const Fields& left, const Fields& right, bool text_differs, const std::string& member = {});
  void append(FieldChanges other);
};

/// Lines of `name: value`.
std::string fields_text(const Fields& fields);

/// A diff with the left and the right value of each change.
std::string changes_diff(const std::vector<Change>& changes);

/// A node that shows `changes`; empty if there are none.
Difference changes_node(const std::string& title, std::vector<Change> changes);

}  // namespace diffcause
