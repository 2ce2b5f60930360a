#pragma once

// The one place that decides whether a change matters. A shape or a kind names its cause. It is harmless only on one of
// four grounds, and everything else that looks like noise is unproven.

#include <optional>

#include "explain/claim.h"

namespace diffcause {

/// How firmly a value is tied to the build, in the order of growing strength.
enum class Tie {
  none,
  suggested,  ///< its name hints at the build
  evidence,   ///< the pair records the same two values of the builds elsewhere
  named,      ///< the whole words of its name or banner say that it records the build
};

/// What is known about a span of text that has the shape of noise.
struct SpanFacts {
  Cause cause = Cause::content;
  Use use = Use::unknown;
  std::string_view witness;  ///< of the use
  Tie tie = Tie::none;
  Diagnosis::Shows shows = Diagnosis::Shows::nothing;
  bool matters = false;  ///< as in Shape
};

/// Nothing if the span is an ordinary edit, whatever it looks like.
std::optional<Ruling> rule_on_span(const SpanFacts& facts);

/// Why a value of this use matters or does not, as the end of a sentence.
std::string describe_use(Use use, std::string_view witness);

/// For a change whose format says what it is. Nothing if it only repeats other changes.
std::optional<Claim> rule_on_kind(const ChangedFile& file, const Located& at);

/// Lets the objection of the format, if it has one, overrule a claim.
void hear_objection(Claim& claim);

}  // namespace diffcause
