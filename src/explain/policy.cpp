#include "explain/policy.h"

#include <array>

namespace diffcause {
namespace {

Ruling by_name() { return harmless(Ground::recorded, "its name or banner says that it records the build"); }

std::optional<Ruling> rule_on_place(const SpanFacts& facts) {
  const std::string why = describe_use(facts.use, facts.witness);
  const bool is_named = facts.tie == Tie::named;
  switch (facts.use) {
    case Use::comment:
    case Use::prose:
    case Use::record:
    case Use::debug: return harmless(Ground::inert, why);
    // A message can tell of a deadline, which the program may enforce in another way.
    case Use::log:
      if (facts.tie == Tie::evidence) return harmless(Ground::inert, why);
      return is_named ? by_name() : unproven(why + ", but nothing ties it to the build");
    case Use::unknown:
    case Use::data: return is_named ? by_name() : unproven(why);
    case Use::tested: return unproven(why);
    case Use::setting:
      if (facts.tie == Tie::none) return std::nullopt;
      return is_named ? by_name() : unproven(why);
    case Use::executed: return facts.tie >= Tie::evidence ? std::optional(unproven(why)) : std::nullopt;
    case Use::loaded:
    case Use::access: break;
  }
  return facts.tie == Tie::evidence ? std::optional(unproven(why)) : std::nullopt;
}

using Judgement = std::pair<Finding, Ruling>;

Judgement record(Cause cause) { return {cause, harmless(Ground::inert, "the format defines this field as a record")}; }

Judgement stored_otherwise(Cause cause, std::string why) {
  return {cause, harmless(Ground::recomputed, std::move(why))};
}

Judgement follows(Consequence consequence) { return {consequence, harmless(Ground::recomputed, "")}; }

std::optional<Judgement> judgement_of(const Change& change) {
  switch (change.kind) {
    case Kind::code: return Judgement{Cause::code, real()};
    case Kind::content:
    case Kind::text:
    case Kind::path_list: return Judgement{Cause::content, real()};
    case Kind::presence:
    case Kind::member_name: return Judgement{Cause::added_or_removed, real()};
    case Kind::significant_order:
      return Judgement{change.name == "order" ? Cause::file_order : Cause::content_order, real()};
    case Kind::mode: return Judgement{Cause::permissions, real()};
    case Kind::owner: return Judgement{Cause::ownership, real()};
    case Kind::dependency: return Judgement{Cause::dependency, real()};
    case Kind::linking: return Judgement{Cause::build_flags, real()};
    case Kind::encoding: return Judgement{Cause::locale, unproven("a reader must be told the encoding")};

    case Kind::toolchain: return record(Cause::toolchain);
    case Kind::build_flags: return record(Cause::build_flags);
    case Kind::build_time: return record(Cause::timestamp);
    case Kind::build_path: return record(Cause::build_path);
    case Kind::build_host: return record(Cause::build_host);
    case Kind::build_locale: return record(Cause::locale);
    case Kind::vcs_state: return record(Cause::vcs_state);
    case Kind::random: return record(Cause::randomness);
    case Kind::member_time: return record(Cause::archive_mtime);
    case Kind::signature:
      return Judgement{Cause::signature, harmless(Ground::idiom, "a signer adds exactly this to a finished file")};

    case Kind::umask: return stored_otherwise(Cause::permissions, "another umask accounts for every mode");
    case Kind::builder: return stored_otherwise(Cause::ownership, "another builder accounts for every owner");
    case Kind::member_order: return stored_otherwise(Cause::file_order, "both sides unpack alike");
    case Kind::content_order: return stored_otherwise(Cause::content_order, "this order has no meaning");
    case Kind::compression: return stored_otherwise(Cause::compression, "both sides decode alike");
    case Kind::serialization: return stored_otherwise(Cause::serialization, "both sides decode alike");

    case Kind::debug_info: return follows(Consequence::debug_info);
    case Kind::build_id: return follows(Consequence::build_id);
    case Kind::debug_link: return follows(Consequence::debug_link);
    case Kind::checksum: return follows(Consequence::checksum);
    case Kind::installed_size:
    case Kind::size: return follows(Consequence::size);
    case Kind::offset: return follows(Consequence::offset);
    // A digest is left unchecked only by a time-out or a limit, which the verdict knows of.
    case Kind::digest:
    case Kind::echo: break;
  }
  return std::nullopt;
}

}  // namespace

std::string describe_use(Use use, std::string_view witness) {
  constexpr auto phrases = std::to_array<std::string_view>({
      "it stands in a comment",
      "it stands in the text of a document",
      "it stands in a record of how the file was made",
      "only a debugger reads it",
      "it is only printed",
      "nothing is known of what reads it",
      "it is data whose use is not known",
      "a program compares or parses it",
      "it is the value of a setting or a variable",
      "it is part of a statement that is run",
      "it decides what is loaded",
      "it decides who may do what",
  });
  return std::string(witness.empty() ? phrases.at(static_cast<std::size_t>(use)) : witness);
}

std::optional<Ruling> rule_on_span(const SpanFacts& facts) {
  if (is_never_harmless(facts.cause)) return real();
  if (facts.shows == Diagnosis::Shows::idiom)
    return harmless(Ground::idiom, "a known generator writes exactly this here");
  if (facts.matters) return is_inert(facts.use) ? unproven("the order may have a meaning") : real();
  std::optional<Ruling> ruling = rule_on_place(facts);
  if (!ruling && facts.shows == Diagnosis::Shows::origin) return unproven(describe_use(facts.use, facts.witness));
  return ruling;
}

std::optional<Claim> rule_on_kind(const ChangedFile& file, const Located& at) {
  std::optional<Judgement> judgement = judgement_of(at.change());
  if (!judgement) return std::nullopt;
  Claim claim = claim_about(file, at, judgement->first, std::move(judgement->second));
  claim.teaches = claim.ruling.ground == Ground::inert;
  return claim;
}

void hear_objection(Claim& claim) {
  const Objection& objection = claim.at.change().objection;
  if (objection.weight == Objection::Weight::none) return;
  const bool is_certain = objection.weight == Objection::Weight::certain || claim.is_real();
  const Finding finding = claim.is_cause() ? claim.finding : is_certain ? Cause::content : Cause::serialization;
  claim.revise(finding, {.standing = is_certain ? Standing::real : Standing::unproven, .why = objection.why});
  claim.teaches = false;
}

}  // namespace diffcause
