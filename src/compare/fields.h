#pragma once

#include <string>
#include <vector>

#include "formats/view.h"
#include "tree/difference.h"

namespace diffcause {

/// What changed between two lists of fields, split by whether some text already shows it.
struct FieldChanges {
  std::vector<Fact> shown;
  std::vector<Fact> unshown;

  /// `text_differs` tells whether the text beside the fields changed; if not, it shows nothing.
  void add(const Fields& left, const Fields& right, bool text_differs, const std::string& member = {});
  void append(FieldChanges other);
};

/// Lines of `name: value`.
std::string fields_text(const Fields& fields);

/// A diff with the left and the right value of each fact.
std::string facts_diff(const std::vector<Fact>& facts);

/// A node that shows `facts`; empty if there are none.
Difference facts_node(const std::string& title, std::vector<Fact> facts);

}  // namespace diffcause
