#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/cause.h"
#include "model/difference.h"

namespace diffcause {

/// The titles of the members that lead to a file, outermost first. Empty for the inputs themselves.
using Path = std::vector<std::string>;

/// A file in which a cause was found, with the first two values that show it.
struct Place {
  Path path;
  std::string where;  ///< the field, section or view
  std::string left;
  std::string right;
  bool harmless = false;
};

struct CauseReport {
  Cause cause = Cause::content;
  bool harmless = false;  ///< in all its places
  std::string advice;
  std::vector<Place> places;  ///< those that are not harmless come first
};

struct ConsequenceCount {
  Consequence what = Consequence::size;
  std::size_t count = 0;
  bool verified = false;  ///< recomputed on both sides
};

struct ChangedFunction {
  Path path;
  std::string name;
  std::string_view change;  ///< `changed`, `added` or `removed`
};

struct Unexamined {
  Path path;
  std::string why;
};

enum class Verdict { identical, noise_only, incomplete, real_change };

constexpr std::string_view name_of(Verdict verdict) {
  constexpr auto names = std::to_array<std::string_view>({"identical", "noise-only", "incomplete", "real-change"});
  return names.at(static_cast<std::size_t>(verdict));
}

struct Explanation {
  std::string left;
  std::string right;
  Verdict verdict = Verdict::identical;
  std::vector<CauseReport> causes;  ///< real changes first
  std::vector<ConsequenceCount> consequences;
  std::vector<ChangedFunction> functions;
  std::vector<Unexamined> unexamined;
};

/// Gives every change in the tree a cause, or finds that it follows from one. It looks at nothing but the tree.
Explanation explain(const Difference& root);

}  // namespace diffcause
