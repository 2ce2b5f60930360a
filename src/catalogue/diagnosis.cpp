#include "catalogue/diagnosis.h"

#include <algorithm>

#include "catalogue/catalogue.h"

namespace diffcause {

const Diagnosis& diagnose(Cause cause, const Sides<Situation>& sides) {
  const auto holds = [&sides](const Diagnosis::Condition& condition) {
    const std::string_view left = sides.left.*condition.field;
    const std::string_view right = sides.right.*condition.field;
    return condition.pattern.found_in(left) && (left == right || condition.pattern.found_in(right));
  };
  return *std::ranges::find_if(catalogue().diagnoses.at(cause),
                               [&](const Diagnosis& entry) { return std::ranges::all_of(entry.conditions, holds); });
}

}  // namespace diffcause
