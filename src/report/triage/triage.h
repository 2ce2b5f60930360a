#pragma once

// Which one fix clears the most packages?

#include <string>
#include <vector>

#include "explain/explanation.h"

namespace diffcause {

/// What is kept of one package's explanation. Its size does not depend on that of the report.
struct Findings {
  struct Found {
    std::string cause;  ///< a name, since a later release may know more causes
    Standing standing = Standing::real;
    std::string advice;
  };

  Verdict verdict = Verdict::incomplete;
  bool examined = false;      ///< nothing went unexamined, so that there are no further causes
  std::vector<Found> causes;  ///< the gravest first
};

struct TriagedPackage {
  std::string name;
  std::string source;  ///< the file that was read
  std::string report;  ///< the best file to show a reader
  Findings findings;
};

/// A file that could not be read, or a pair that a batch could not compare.
struct Trouble {
  std::string name;
  std::string why;
};

struct Fix {
  std::string advice;
  std::size_t packages = 0;
};

struct RankedCause {
  std::string name;
  std::vector<std::size_t> packages;  ///< indices of those that it affects; those that it alone affects come first
  std::size_t real = 0;               ///< in how many it is a real change
  std::size_t unproven = 0;           ///< in how many it is unproven
  std::size_t clears = 0;             ///< how many have no other cause
  std::size_t may_clear = 0;          ///< how many show no other, but were not fully examined
  std::vector<Fix> fixes;             ///< the commonest first

  /// The gravest that it has in any package.
  [[nodiscard]] Standing standing() const {
    if (real > 0) return Standing::real;
    return unproven > 0 ? Standing::unproven : Standing::harmless;
  }
  /// Tells in how many packages it has that standing, unless that is all of them.
  [[nodiscard]] std::string share(std::string_view separator) const;
  [[nodiscard]] std::string_view best_fix() const {
    return fixes.empty() ? "" : std::string_view(fixes.front().advice);
  }
};

struct Triage {
  std::vector<TriagedPackage> packages;  ///< real changes first, and then by name
  std::vector<RankedCause> causes;       ///< the gravest first, and then by what they clear and affect
  std::vector<Trouble> failed;
  std::vector<Trouble> unreadable;

  [[nodiscard]] std::size_t count(Verdict verdict) const;
};

/// Reads files and folders of explanations and stored reports. A bad file is listed, and the rest go on.
Triage triage(const std::vector<std::string>& paths);

}  // namespace diffcause
