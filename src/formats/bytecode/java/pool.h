#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytecode/listing.h"
#include "io/reader.h"

namespace diffcause::bytecode::java {

/// A field, a method or a call site.
struct Reference {
  std::string_view owner;  ///< empty for a call site
  std::string_view name;
  std::string_view descriptor;
  std::size_t bootstrap = 0;  ///< of a call site
};

/// A class's constant pool, which holds every name, type and literal. It remembers which entries were asked for.
class Pool {
 public:
  Pool(Reader& reader, Allowance allowance);

  /// The entry with all that it refers to, or `none` for 0. A literal may go into the listing's strings, as `node`.
  std::string spell(std::size_t index, Listing& listing, Flow::Node node = Flow::nowhere);
  /// The same for a Utf8 entry that is a literal, as in an annotation.
  std::string_view spell_text(std::size_t index, Listing& listing, Flow::Node node);
  /// The content of an entry that must be Utf8.
  std::string_view utf8(std::size_t index);
  /// The content of an entry, if it is a String.
  std::optional<std::string_view> string(std::size_t index);
  std::string_view class_name(std::size_t index);
  Reference reference(std::size_t index);

  /// Adds the entries that were never asked for, in an order that does not depend on their numbers.
  void add_unused(Listing& listing);
  /// Adds every entry with its number.
  void add_all(Listing& listing);

 private:
  struct Entry {
    std::uint8_t tag = 0;
    std::string_view data;
    std::string spelling;  ///< once it has been asked for
    bool used = false;
    bool is_literal = false;
  };

  Entry& at(std::size_t index);
  const std::string& spelling(std::size_t index, int depth);
  std::string compose(const Entry& entry, int depth);

  std::vector<Entry> entries_;
  Allowance allowance_;
};

}  // namespace diffcause::bytecode::java
