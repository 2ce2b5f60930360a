#pragma once

// What changed about the members of an archive, and about the order of lines.

#include "explain/changes.h"
#include "explain/finding.h"

namespace diffcause {

/// Whether the changed modes in one archive are what another umask would give.
class Umask {
 public:
  explicit Umask(const ChangedFile& file);

  [[nodiscard]] Finding judge(const Fact& mode) const;

 private:
  unsigned gained_ = 0;
  unsigned lost_ = 0;
  std::size_t count_ = 0;
};

/// A member on one side only is a real change, unless it only signs the others.
Finding judge_presence(const Fact& fact, const ChangedFile& file);

/// Lines in another order are harmless only in a file whose format gives their order no meaning.
Finding judge_line_order(const Difference& node, const ChangedFile& file);

}  // namespace diffcause
