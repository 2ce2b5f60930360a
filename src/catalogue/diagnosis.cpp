#include "catalogue/diagnosis.h"

#include <algorithm>

#include "catalogue/catalogue.h"

namespace diffcause {
namespace {

Sides<std::string_view> texts_for(const Diagnosis::Condition& condition, const Sides<Situation>& sides) {
  return {sides.left.*condition.field, sides.right.*condition.field};
}

}  // namespace

const Diagnosis::Condition* Diagnosis::unmet_condition(const Sides<Situation>& sides) const {
  const auto unmet = std::ranges::find_if_not(conditions, [&sides](const Condition& condition) {
    const auto [left, right] = texts_for(condition, sides);
    return condition.pattern.found_in(left) && (left == right || condition.pattern.found_in(right));
  });
  return unmet != conditions.end() ? &*unmet : nullptr;
}

const Diagnosis& diagnose(Cause cause, const Sides<Situation>& sides) {
  return *std::ranges::find_if(catalogue().diagnoses.at(cause),
                               [&sides](const Diagnosis& entry) { return entry.unmet_condition(sides) == nullptr; });
}

DiagnosisSearch::DiagnosisSearch(std::span<const Diagnosis* const> candidates) {
  for (const Diagnosis* diagnosis : candidates) candidates_.push_back({diagnosis});
}

DiagnosisSearch::DiagnosisSearch(Cause cause) {
  for (const Diagnosis& diagnosis : catalogue().diagnoses.at(cause)) candidates_.push_back({&diagnosis});
}

const Diagnosis* DiagnosisSearch::first_to_fit(const Sides<Situation>& sides) {
  for (auto& [diagnosis, unmet, unmet_by] : candidates_) {
    if (unmet != nullptr && sides.left.*unmet->field == unmet_by.left && sides.right.*unmet->field == unmet_by.right)
      continue;
    unmet = diagnosis->unmet_condition(sides);
    if (unmet == nullptr) return diagnosis;
    unmet_by = texts_for(*unmet, sides);
  }
  return nullptr;
}

}  // namespace diffcause
