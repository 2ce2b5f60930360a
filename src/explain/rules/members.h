#pragma once

// What changed about the members of an archive, and about the order of lines.

#include <set>

#include "explain/changes.h"
#include "explain/finding.h"

namespace diffcause {

/// Whether the changed modes are what another umask would give.
class Umask {
 public:
  explicit Umask(const std::deque<ChangedFile>& files);

  [[nodiscard]] Finding judge(const Located& change) const;

 private:
  unsigned gained_ = 0;
  unsigned lost_ = 0;
  std::size_t count_ = 0;
  std::set<const Difference*> with_public_files_;  ///< listings in which some file is for all to read on both sides
};

/// A member on one side only is a real change, unless it only signs the others.
Finding judge_presence(const Change& fact, const ChangedFile& file);

/// If a line is the same list of items in another order. That is harmless only for a set in Python.
std::optional<Finding> judge_item_order(const Change& line, const ChangedFile& file);

/// Lines in another order are harmless only in a file whose format gives their order no meaning.
Finding judge_line_order(const Difference& node, const ChangedFile& file);

}  // namespace diffcause
