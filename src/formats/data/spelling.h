#pragma once

// What pretty-printing drops from JSON and XML: white space, quotes, escapes and the order of names.
//
// It is recorded as a few habits, and the exceptions to them. Together with the pretty text they determine the file,
// yet changing or adding a value in the file's own style leaves them as they were.

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/format.h"
#include "formats/language/language.h"

namespace diffcause {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view white_space = " \t\r\n";

/// Files beyond these bounds are compared as text, since indenting multiplies their size.
constexpr std::size_t deepest_nesting = 200;
constexpr std::size_t largest_pretty_text = 64 * mebibyte;

class Spelling {
 public:
  /// A key or an element. Places are counted for each name, so that an insertion renumbers few of them.
  struct Place {
    std::string_view name;
    std::size_t occurrence;
  };

  Place enter(std::string_view name) { return {name, ++occurrences_[name]}; }

  /// Records `found` unless it is as expected. `index` tells apart several of `what` in one place.
  void expect(std::string_view what, std::string_view found, std::string_view expected, const Place& place = {},
              std::size_t index = 0);
  /// Expects what was found the first time, which in turn is recorded unless it is `usual`.
  void follow(std::string_view what, std::string_view found, std::string_view usual, const Place& place,
              std::size_t index = 0);

  /// `new_line` if `gap` is a line break and the indentation for `depth`, as the first such gap set them; else `gap`.
  std::string_view abstract_gap(std::string_view gap, std::size_t depth);
  static constexpr std::string_view new_line = "new line";

  [[nodiscard]] Fields take_fields() { return std::move(fields_); }

 private:
  Fields fields_;
  std::unordered_map<std::string_view, std::size_t> occurrences_;
  std::map<std::string, std::string, std::less<>> habits_;
  std::string line_break_;
  std::string indent_;
};

struct PrettyFile {
  std::string sorted;                       ///< with keys or attributes in alphabetical order
  std::function<std::string()> as_ordered;  ///< with each of them on a line, in the file's order
  std::string unsorted_names;  ///< the names in each group that is out of order, and a newline for any other
  Fields spelling;
  Objection against_order;  ///< holds against any other order of the keys or attributes
};

/// Adds the views that JSON and XML share. `names` is what the format calls the things that it sorts.
void describe_pretty(const File& file, PrettyFile pretty, std::string_view names, const Language& language,
                     Description& out);

}  // namespace diffcause
