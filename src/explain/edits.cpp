#include "explain/edits.h"

#include <algorithm>

#include "catalogue/catalogue.h"
#include "explain/situation.h"

namespace diffcause {
namespace {

constexpr std::string_view shape = "edit";

std::vector<const Diagnosis*> diagnoses_of_edits() {
  const auto asks_for_edit = [](const Diagnosis::Condition& condition) {
    return condition.as_written == "shape: " + std::string(shape);
  };
  std::vector<const Diagnosis*> all;
  for (const auto& [cause, family] : catalogue().diagnoses) {
    for (const Diagnosis& diagnosis : family) {
      if (std::ranges::any_of(diagnosis.conditions, asks_for_edit)) all.push_back(&diagnosis);
    }
  }
  return all;
}

/// A side that lacks the line has nothing to hold against a condition.
Sides<Situation> situations_of_edit(const Claim& claim) {
  const Change& change = claim.at.change();
  Sides<Situation> sides = situations_of(claim, claim.values);
  const auto add_reading = [&](Situation& situation, const Site& site) {
    const Context context = context_of(change, site, situation.value, situation.value);
    situation.shape = shape;
    situation.use = use_names.at(static_cast<std::size_t>(context.passage.use));
    const auto keyed = std::ranges::find_if(site.reading, [](const Passage& passage) { return !passage.key.empty(); });
    if (situation.key.empty() && keyed != site.reading.end()) situation.key = keyed->key.view();
  };
  add_reading(sides.left, change.sites.left);
  add_reading(sides.right, change.sites.right);
  return {change.left ? sides.left : sides.right, change.right ? sides.right : sides.left};
}

Ruling ruling_for(const Diagnosis& diagnosis) {
  switch (diagnosis.shows) {
    case Diagnosis::Shows::idiom: return harmless(Ground::idiom, diagnosis.generator + " writes it there");
    case Diagnosis::Shows::origin: return unproven("the build writes it, and nothing shows that no program reads it");
    case Diagnosis::Shows::nothing: break;
  }
  return real();
}

}  // namespace

void recognise_edits(JudgedFile& file) {
  static const std::vector<const Diagnosis*> candidates = diagnoses_of_edits();
  if (file.file->is_compiled()) return;
  DiagnosisSearch search(candidates);
  for (Claim& claim : file.claims) {
    const Change& change = claim.at.change();
    if (!claim.is(Cause::content) || claim.diagnosis != nullptr || change.kind != Kind::text ||
        change.objection.weight != Objection::Weight::none || !(change.left || change.right))
      continue;
    const Diagnosis* found = search.first_to_fit(situations_of_edit(claim));
    if (found == nullptr) continue;
    claim.revise(found->cause, ruling_for(*found));
    claim.diagnosis = found;
  }
}

}  // namespace diffcause
