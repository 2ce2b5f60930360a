#pragma once

#include <deque>
#include <vector>

#include "explain/changes.h"
#include "explain/spans.h"

namespace diffcause {

struct Judged {
  const Change* change;
  Finding finding;
};

/// Knows what the whole package gives evidence of, and judges one file at a time by it.
class Judge {
 public:
  explicit Judge(const std::deque<ChangedFile>& files);

  /// At least one finding for each change that is not an echo of another.
  [[nodiscard]] std::vector<Judged> judge(const ChangedFile& file) const;

 private:
  [[nodiscard]] std::vector<Finding> judge(const Fact& fact) const;

  std::vector<SpanRule> span_rules_;
};

}  // namespace diffcause
