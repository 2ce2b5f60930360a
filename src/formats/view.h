#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/bytes.h"
#include "io/range.h"
#include "model/change.h"

namespace diffcause {

/// A named value. The two sides' fields pair by name, and repeated names in order.
struct Field {
  Kind kind = Kind::content;
  std::string name;
  std::string value;
  /// The text beside it (its view's, or its member's line of the listing) shows the whole value.
  /// A field that is not shown goes into a further view when it differs.
  bool shown = false;
  /// What the file does with a value of kind `text`.
  Reading reading;
  /// Holds against any change to or from this value.
  Objection objection;
};

using Fields = std::vector<Field>;

/// Bytes to show in rows of 16. Only the rows around a change are ever rendered.
struct Dump {
  enum class Style { xxd, readelf };

  Bytes bytes;
  Style style = Style::xxd;
  std::uint64_t address = 0;  ///< of the first byte
  std::string heading;        ///< whole lines before the rows
  std::string footer;         ///< whole lines after them
};

/// One way to look at a file. The two sides' views pair by title, and repeated titles in order; one without a
/// partner is compared with nothing. Its functions run on any thread, and may throw BadInput.
///
/// A view has `text`, `fields`, both, or `dump`:
/// - `text` alone: each changed line is of `kind`.
/// - `fields` alone: shown as lines of `name: value`.
/// - both: the text is for the reader, and the fields must hold everything that it says.
/// - `dump`: each changed range is of `kind`; if that is `text`, the change holds the strings around it.
struct View {
  std::string title;  ///< empty if the diff belongs on the file's own node
  std::string name;   ///< what the explanation calls it, if not its title
  Kind kind = Kind::text;

  /// The bytes that it stands for. Any change in them must change its text, fields or dump; what it leaves out
  /// belongs to `other bytes`. As a last resort, if they differ and nothing else does, they are shown raw.
  std::vector<Bytes> covers;
  /// Whatever else its output depends on. If these and `covers` are equal on both sides it is never rendered.
  /// With neither, it always is.
  std::vector<Bytes> depends_on;

  std::function<std::string()> text;
  std::function<Fields()> fields;
  std::function<Dump()> dump;

  /// What the file does with its text or its dump, if `kind` is `text`: one use for all of it, or else a function that
  /// gives the reading of each of some ranges, which are in order. A reading counts from the start of its range.
  Use use = Use::unknown;
  std::function<std::vector<Reading>(std::string_view whole, std::span<const Range> ranges)> read;
  /// Whether the order of its lines means nothing.
  std::function<bool()> has_free_order;
  /// Holds against any change in it.
  Objection objection;

  /// What it means when only the raw `covers` differ.
  Kind raw_kind = Kind::content;
  /// It stands for the whole file but cannot show all of it, as with most external programs.
  bool partial = false;
  /// Say so when only the order of its lines or their endings differ.
  bool notes_order = false;
  /// It lists the members, so what changed about them is attached here.
  bool lists_members = false;
  /// It usually changes along with something else, so it is shown only if nothing else is, or one side insists.
  bool only_alone = false;
  /// It shows addresses or offsets. If things have moved, the views of the file's Program take its place.
  bool by_address = false;
  /// A comment that takes the place of the diff.
  std::string summary;

  /// By `read`, or else by `use`.
  [[nodiscard]] std::vector<Reading> readings(std::string_view whole, std::span<const Range> ranges) const;
};

}  // namespace diffcause
