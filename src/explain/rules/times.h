#pragma once

// The time of the build, as programs spell it. What has the shape of a date counts, unless the words around it say that
// it is a deadline. A bare number or time of day counts only if something says that it is a time.

#include <cstdint>
#include <deque>
#include <set>

#include "explain/spans.h"

namespace diffcause {

class Times {
 public:
  explicit Times(const std::deque<ChangedFile>& files);

  std::optional<SpanMatch> operator()(const Parting& parting) const;

 private:
  [[nodiscard]] bool are_known(std::uint64_t left, std::uint64_t right) const;
  [[nodiscard]] std::optional<Spans> number_spans(const Parting& parting) const;
  [[nodiscard]] std::optional<Spans> binary_spans(const Parting& parting) const;

  /// The times that headers and archives record, in seconds since 1970.
  std::set<std::uint64_t> left_times_;
  std::set<std::uint64_t> right_times_;
};

}  // namespace diffcause
