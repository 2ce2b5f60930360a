#pragma once

#include <string_view>

#include "explain/claim.h"
#include "explain/names.h"

namespace diffcause {

/// What the file does with one span of one side of a changed text.
struct Context {
  Names::Surroundings passage;
  std::string_view witness;
};

/// Where a span crosses several passages, the gravest use counts.
Context context_of(const Change& change, const Site& site, std::string_view text, std::string_view span);

/// What a diagnosis may ask about a claim. `spans` are parts of its values.
Sides<Situation> situations_of(const Claim& claim, const Sides<std::string_view>& spans);

/// What the explanation calls the view or part that shows a change.
std::string_view view_name(const Claim& claim);

}  // namespace diffcause
