#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/kind.h"
#include "model/sides.h"
#include "model/use.h"

// What the explanation reasons about. Changes are found in the values themselves, never in the text of the report.

namespace diffcause {

/// Why a change matters, or may, although changes of its kind do not as a rule.
struct Objection {
  enum class Weight { none, doubt, certain };

  Weight weight = Weight::none;
  ThinString why;  ///< the end of a sentence: `dpkg refuses a pax header`
};

inline Objection doubt(std::string why) { return {Objection::Weight::doubt, std::move(why)}; }
inline Objection certain(std::string why) { return {Objection::Weight::certain, std::move(why)}; }
inline const Objection& graver(const Objection& a, const Objection& b) { return a.weight < b.weight ? b : a; }

/// Where a value stands in its view, and what the file does with it there.
struct Site {
  enum class Unit : std::uint8_t { none, line, byte };

  Unit unit = Unit::none;
  std::uint64_t position = 0;  ///< a line counts from 1; a byte is known by its address, or else its offset
  Reading reading;
};

/// One value that changed. A side that lacks it has none.
struct Change {
  Kind kind = Kind::content;
  std::string member;  ///< the member of the enclosing file that it is about, if any
  std::string name;    ///< of the field, if it is one
  std::optional<std::string> left;
  std::optional<std::string> right;
  Sides<Site> sites;
  Objection objection;
};

/// Something that went unexamined.
struct Gap {
  enum class Reason {
    limit,     ///< the time-out, a limit, or a missing program
    shortage,  ///< the machine lacked something at that moment, so another try may do better
    damage,
    filter,
    partial,  ///< the views of the format, or the text of a stored report, do not show everything
  };

  Reason reason = Reason::limit;
  std::string why;  ///< a whole sentence

  friend bool operator==(const Gap&, const Gap&) = default;
};

}  // namespace diffcause
