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

/// What a diagnosis may ask about one side of a claim. `span` is a part of `text`, the whole value.
Situation situation_of(const Claim& claim, std::string_view text, std::string_view span);

/// What the explanation calls the view or part that shows a change.
std::string_view view_name(const Claim& claim);

}  // namespace diffcause
