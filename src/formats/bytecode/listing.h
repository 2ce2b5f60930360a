#pragma once

// What the bytecode formats share. A listing has every reference resolved and every address replaced by a label,
// so it does not change when a table is renumbered. Its string constants stand apart from its instructions,
// because a changed instruction is always code, while a changed string may be no more than a date or a path.
// So do numbers that could be times. Whether such a change matters depends on where the constant goes: see flow.h.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "formats/bytecode/flow.h"
#include "formats/format.h"
#include "io/allowance.h"

namespace diffcause::bytecode {

struct Listing {
  std::shared_ptr<Flow> flow;  ///< of the whole file
  std::string code;
  std::string strings;                                    ///< one line for each `<string>` or `<number>` in `code`
  std::vector<std::pair<std::size_t, Flow::Node>> nodes;  ///< where each of those lines starts, and its value
  Fields fields;

  /// Both return what stands for it in `code`.
  std::string_view add_string(std::string_view value, Flow::Node node);
  std::string add_number(std::string value, Flow::Node node);
  /// Adds the views of the code, the strings and the fields. The flow must be settled before they are compared.
  void describe(Description& out) &&;
};

/// A view of finished text, which is skipped at the cost of one comparison if it is equal.
View text_view(std::string title, Kind kind, std::string text);

/// A name as one word, so that the words of a line cannot be read in two ways.
std::string as_word(std::string_view name);

/// Names for the addresses that something jumps to, numbered in order of address.
class Labels {
 public:
  void add(std::int64_t address) { numbers_.emplace(address, 0); }
  /// Call it after the last `add`.
  void number();
  [[nodiscard]] bool has(std::int64_t address) const { return numbers_.contains(address); }
  [[nodiscard]] std::string name(std::int64_t address) const;
  /// The line that defines the label here, or nothing.
  std::string define(std::int64_t address);
  /// Throws BadInput if a label was never defined, as when it points into an instruction.
  void expect_all_defined() const;

 private:
  std::map<std::int64_t, std::size_t> numbers_;
  std::size_t defined_ = 0;
};

}  // namespace diffcause::bytecode
