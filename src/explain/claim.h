#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalogue/diagnosis.h"
#include "explain/files.h"
#include "model/standing.h"

namespace diffcause {

struct Rule;

/// Whether a change matters, and how that is known.
struct Ruling {
  Standing standing = Standing::real;
  std::optional<Ground> ground;  ///< if it is harmless
  ThinString why;                ///< the end of a sentence, or empty if the cause says it all
};

inline Ruling harmless(Ground ground, std::string why) { return {Standing::harmless, ground, std::move(why)}; }
inline Ruling unproven(std::string why) { return {Standing::unproven, std::nullopt, std::move(why)}; }
inline Ruling real(std::string why = {}) { return {Standing::real, std::nullopt, std::move(why)}; }

/// The two versions of a tool or a dependency. One is empty if that side does not tell.
struct Version {
  std::string name;
  std::string left;
  std::string right;
  std::string inferred_from;  ///< the habit that gives them away; empty if they are recorded
};

/// What is held of one change, or of one span of a changed text.
struct Claim {
  const ChangedFile* file = nullptr;
  Located at;
  Finding finding = Cause::content;
  Ruling ruling;
  /// Null for a consequence, and for a cause until all files are judged if no span of text gave it one.
  const Diagnosis* diagnosis = nullptr;
  /// The parts of the two values that it is about.
  Sides<std::string_view> values;
  /// Whether the values are surely those of the two builds, so that they can be recognised elsewhere.
  bool teaches = false;
  bool is_verified = false;  ///< of a consequence: it was recomputed on both sides

  std::vector<Version> versions;            ///< if its values do not simply spell them
  const Diagnosis* accounted_by = nullptr;  ///< of a cause: the difference between the builds that would bring it about
  const Rule* accepted_by = nullptr;        ///< of a cause

  const Claim* parent = nullptr;  ///< of a consequence: the cause that it follows from

  [[nodiscard]] bool is(Finding other) const { return finding == other; }
  [[nodiscard]] bool is_cause() const { return std::holds_alternative<Cause>(finding); }
  [[nodiscard]] bool is_harmless() const { return ruling.standing == Standing::harmless; }
  [[nodiscard]] bool is_real() const { return ruling.standing == Standing::real; }

  /// Takes back what was held, in favour of what other changes have shown.
  void revise(Finding other, Ruling reason) {
    if (other != finding) diagnosis = nullptr;
    finding = other;
    ruling = std::move(reason);
  }
};

/// A claim about the whole of a change.
inline Claim claim_about(const ChangedFile& file, const Located& at, Finding finding, Ruling ruling) {
  const auto view = [](const std::optional<std::string>& value) { return value ? *value : std::string_view(); };
  return {.file = &file,
          .at = at,
          .finding = finding,
          .ruling = std::move(ruling),
          .values = {view(at.change().left), view(at.change().right)}};
}

struct JudgedFile {
  const ChangedFile* file = nullptr;
  std::vector<Claim> claims;
  bool is_cut_short = false;  ///< the time ran out, so some changes have no claim
};

}  // namespace diffcause
