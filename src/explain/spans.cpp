#include "explain/spans.h"

#include <algorithm>

#include "catalogue/catalogue.h"
#include "explain/situation.h"

namespace diffcause {
namespace {

/// Something that the two texts may hold at a parting.
struct Candidate {
  Finding finding;
  Spans spans;
  const Shape* shape = nullptr;  ///< null for a value that the evidence knows
};

class Walk {
 public:
  Walk(const ChangedFile& file, const Located& at, const Sides<Names>& names, const Evidence& evidence)
      : whole_(claim_about(file, at, Cause::content, real())), names_(names), evidence_(evidence) {}

  std::vector<Claim> run(const Deadline& deadline) {
    std::vector<Claim> claims;
    for (Parting parting = Parting::after(whole_.values, {0, 0}); !parting.is_at_end();) {
      deadline.check();
      std::optional<Claim> claim = best_claim(parting, candidates(parting));
      if (!claim) claim = best_claim(parting, shapes_at(parting, true));
      if (!claim) {
        // What only looked like noise before an edit was part of that edit.
        std::erase_if(claims, [](const Claim& earlier) {
          return earlier.ruling.standing == Standing::unproven || earlier.is(Cause::content);
        });
        claims.push_back(whole_);
        break;
      }
      parting = Parting::after(whole_.values, parting.ends_of(claim->values));
      claims.push_back(*std::move(claim));
    }
    return claims;
  }

 private:
  std::optional<Claim> best_claim(const Parting& parting, std::vector<Candidate> all) {
    std::ranges::stable_sort(all, std::greater(), [&parting](const Candidate& candidate) {
      const Sides<std::size_t> ends = parting.ends_of(candidate.spans);
      return ends.left + ends.right;
    });
    // The first that fits names the cause, but another reading of the same spans may show that they are harmless.
    std::optional<Claim> best;
    for (const Candidate& candidate : all) {
      if (best && (best->ruling.standing != Standing::unproven || !covers_same(*best, candidate))) continue;
      std::optional<Claim> claim = claim_for(candidate);
      if (claim && (!best || claim->is_harmless())) best = std::move(claim);
    }
    return best;
  }

  static bool covers_same(const Claim& claim, const Candidate& candidate) {
    return claim.values.left == candidate.spans.left && claim.values.right == candidate.spans.right;
  }

  [[nodiscard]] std::vector<Candidate> candidates(const Parting& parting) const {
    std::vector<Candidate> all;
    for (const Evidence::Sighting& known : evidence_.sightings(parting)) all.push_back({known.finding, known.spans});
    std::ranges::move(shapes_at(parting, false), std::back_inserter(all));
    return all;
  }

  /// Shapes that can matter anywhere are a last resort, which also spares most texts the search for long lists.
  static std::vector<Candidate> shapes_at(const Parting& parting, bool matters) {
    std::vector<Candidate> all;
    const Shape* previous = nullptr;
    std::optional<Spans> matches;
    for (const Shape& shape : catalogue().shapes) {
      if (shape.matters != matters) continue;
      // Shapes may differ only in their checks.
      if (previous == nullptr || &previous->pattern.regex() != &shape.pattern.regex() || previous->reach != shape.reach)
        matches = parting.matching(shape.pattern.regex(), shape.reach);
      previous = &shape;
      const std::optional<Spans> spans = matches ? apply_check(shape.check, *matches) : std::nullopt;
      if (!spans || (shape.unless && (shape.unless->found_in(spans->left) || shape.unless->found_in(spans->right))))
        continue;
      all.push_back({shape.cause, *spans, &shape});
    }
    return all;
  }

  std::optional<Claim> claim_for(const Candidate& candidate) {
    Claim claim = whole_;
    claim.finding = candidate.finding;
    claim.values = candidate.spans;
    if (!claim.is_cause()) {
      claim.ruling = harmless(Ground::recomputed, "");
      return claim;
    }
    const Change& change = whole_.at.change();
    const Sides<Context> contexts{context_of(change, change.sites.left, whole_.values.left, candidate.spans.left),
                                  context_of(change, change.sites.right, whole_.values.right, candidate.spans.right)};
    const Context& graver = contexts.left.passage.use < contexts.right.passage.use ? contexts.right : contexts.left;
    const Cause cause = std::get<Cause>(candidate.finding);
    Sides<Situation> situations = situations_of(whole_, candidate.spans);
    add_reading(situations.left, candidate, contexts.left);
    add_reading(situations.right, candidate, contexts.right);
    claim.diagnosis = &diagnose(cause, situations);
    if (cause == Cause::content && (change.kind == Kind::member_name || !asks_for_shape(*claim.diagnosis)))
      return std::nullopt;
    const SpanFacts facts{.cause = cause,
                          .use = graver.passage.use,
                          .witness = graver.witness,
                          .tie = tie(candidate, contexts),
                          .shows = claim.diagnosis->shows,
                          .matters = candidate.shape != nullptr && candidate.shape->matters};
    if (candidate.shape != nullptr && !has_what_it_needs(*candidate.shape, facts)) return std::nullopt;
    std::optional<Ruling> ruling = rule_on_span(facts);
    if (!ruling) {
      if (whole_.ruling.why.empty()) whole_.ruling.why = describe_use(facts.use, facts.witness);
      return std::nullopt;
    }
    claim.ruling = *std::move(ruling);
    claim.teaches = claim.is_harmless() && (facts.tie == Tie::named || claim.ruling.ground == Ground::idiom ||
                                            facts.use == Use::record || facts.use == Use::debug);
    return claim;
  }

  static void add_reading(Situation& situation, const Candidate& candidate, const Context& context) {
    situation.shape = candidate.shape != nullptr ? std::string_view(candidate.shape->id) : "known";
    situation.use = use_names.at(static_cast<std::size_t>(context.passage.use));
    situation.key = context.passage.key;
  }

  [[nodiscard]] Tie tie(const Candidate& candidate, const Sides<Context>& contexts) const {
    const Cause subject = candidate.shape != nullptr ? candidate.shape->subject : std::get<Cause>(candidate.finding);
    Tie by_name = names_.left.tie(subject, contexts.left.passage);
    if (by_name != Tie::none) by_name = std::min(by_name, names_.right.tie(subject, contexts.right.passage));
    const bool is_known =
        candidate.shape == nullptr || (subject == Cause::timestamp && evidence_.are_build_days(candidate.spans));
    if (is_known) return std::max(by_name, Tie::evidence);
    const bool is_bare_name = subject == Cause::build_host && whole_.file->is_compiled() &&
                              covers_same(whole_, candidate) &&
                              std::max(contexts.left.passage.use, contexts.right.passage.use) <= Use::data;
    return by_name == Tie::none && is_bare_name && evidence_.hints_at_builder(whole_.at) ? Tie::suggested : by_name;
  }

  static bool asks_for_shape(const Diagnosis& diagnosis) {
    return std::ranges::count(diagnosis.conditions, &Situation::shape, &Diagnosis::Condition::field) != 0;
  }

  static bool has_what_it_needs(const Shape& shape, const SpanFacts& facts) {
    if (facts.tie != Tie::none || facts.shows != Diagnosis::Shows::nothing) return true;
    return shape.needs == Shape::Needs::nothing || (shape.needs == Shape::Needs::inert && is_inert(facts.use));
  }

  Claim whole_;  ///< what holds if the change is an ordinary edit
  const Sides<Names>& names_;
  const Evidence& evidence_;
};

}  // namespace

std::vector<Claim> explain_spans(const ChangedFile& file, const Located& at, const Sides<Names>& names,
                                 const Evidence& evidence, const Deadline& deadline) {
  return Walk(file, at, names, evidence).run(deadline);
}

}  // namespace diffcause
