#pragma once

#include <deque>
#include <vector>

#include "explain/changes.h"
#include "explain/finding.h"

namespace diffcause {

struct Judged {
  const Located* change;
  Finding finding;
};

struct JudgedFile {
  const ChangedFile* file;
  std::vector<Judged> findings;

  [[nodiscard]] bool has(std::variant<Cause, Consequence> what) const;
};

/// At least one finding for each change that is not an echo of another. Each change is judged by itself and by the
/// evidence of the whole package; then the findings are settled against each other.
std::vector<JudgedFile> judge(const std::deque<ChangedFile>& files);

}  // namespace diffcause
