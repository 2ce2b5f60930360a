#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalogue/diagnosis.h"
#include "explain/acceptance.h"
#include "explain/claim.h"
#include "io/deadline.h"
#include "io/thin_string.h"
#include "model/cause.h"
#include "model/difference.h"
#include "model/review.h"

namespace diffcause {

/// A change, with the two values that show it.
struct Place {
  std::shared_ptr<const FileNames> names;
  std::string member;  ///< of that file, if the change is about one
  std::string where;   ///< the field, section or view
  std::string left;
  std::string right;
  Ruling ruling;
  std::size_t id = 0;      ///< by which a Mark knows it, if it is among the files of a diagnosis
  bool is_opaque = false;  ///< the values are bytes that tell a reader nothing
  const Diagnosis* accounted_by = nullptr;
  ThinString renamed_file;  ///< on the right side, if the change is one of its name
  const Rule* accepted_by = nullptr;
  ThinString printed_by;  ///< the format, with a `%s`, that a program prints the value with

  /// The path of the file, and then the member.
  [[nodiscard]] Path path() const;
  /// The full name of the file, or of the member.
  [[nodiscard]] std::string file() const { return names->full_name_for(member); }
};

/// One place is often in several lists, so the Explanation owns them.
using Places = std::vector<std::reference_wrapper<const Place>>;

/// The places of one cause: one for each file and member, which is the gravest there.
struct CauseReport {
  Cause cause = Cause::content;
  Standing standing = Standing::real;  ///< the gravest of its places
  std::string advice;
  Places places;  ///< the gravest first
};

/// A line of the source that may be at fault.
struct Suspect {
  std::string file;  ///< from the root of the source tree
  std::size_t line = 0;
  std::string text;
  std::string why;
  std::size_t context_line = 0;      ///< the number of the first line of `context`
  std::vector<std::string> context;  ///< a few lines, with this one among them
};

struct VersionReport {
  Version version;
  Path path;  ///< of the first file that shows it
  std::string file;
};

/// How many changes of one sort another diagnosis accounts for.
struct Count {
  std::string what;  ///< in the singular, such as `function` or `import`
  std::size_t count = 0;
};

/// Every change that has one diagnosis, up to a limit. Those that another accounts for come last.
struct DiagnosisReport {
  const Diagnosis* diagnosis = nullptr;
  Standing standing = Standing::harmless;
  Places places;  ///< the gravest first
  std::size_t left_out = 0;
  Places files;                   ///< the gravest place of each file and member, without a limit
  std::vector<Suspect> suspects;  ///< the best first, if a source tree was searched

  std::vector<VersionReport> versions;      ///< the most telling first
  std::vector<Count> accounts_for;          ///< changes that have other diagnoses, and keep their standing
  const Diagnosis* accounted_by = nullptr;  ///< if none of its places needs a fix of its own
};

struct ConsequencePlace {
  Place place;
  bool verified = false;
  /// The change that it follows from. There is none if that may lie in what went unexamined.
  std::optional<std::pair<Cause, Place>> parent;
};

struct ConsequenceReport {
  Consequence what = Consequence::size;
  std::size_t count = 0;
  bool verified = true;                  ///< each was recomputed on both sides
  std::vector<ConsequencePlace> places;  ///< up to a limit
};

struct ChangedFunction {
  std::shared_ptr<const Path> path;
  std::string name;
  std::string_view change;  ///< `changed`, `added` or `removed`
};

struct Unexamined {
  Path path;
  std::string why;
  std::string file;
  Gap::Reason reason = Gap::Reason::limit;
  const Rule* accepted_by = nullptr;
};

/// What one rule of the policy accepts.
struct Acceptance {
  const Rule* rule = nullptr;
  std::size_t places = 0;
  std::string first_file;
};

/// In the order of growing concern.
enum class Verdict { identical, noise_only, unproven, incomplete, real_change };

constexpr std::string_view name_of(Verdict verdict) {
  constexpr auto names =
      std::to_array<std::string_view>({"identical", "noise-only", "unproven", "incomplete", "real-change"});
  return names.at(static_cast<std::size_t>(verdict));
}

struct Explanation {
  std::string left;
  std::string right;
  Verdict verdict = Verdict::identical;
  std::vector<CauseReport> causes;         ///< the gravest first
  std::vector<DiagnosisReport> diagnoses;  ///< likewise
  std::vector<ConsequenceReport> consequences;
  std::vector<ChangedFunction> functions;
  std::vector<Unexamined> unexamined;
  std::vector<Acceptance> acceptances;  ///< one for each rule
  Review review;                        ///< the caller fills it in
  bool has_source = false;              ///< a source tree was searched, so a diagnosis without suspects says so
  std::unique_ptr<std::deque<Place>> places =
      std::make_unique<std::deque<Place>>();  ///< those of the causes and diagnoses
};

/// The gravest first.
std::vector<const DiagnosisReport*> diagnoses_of(Cause cause, const Explanation& explanation);

/// Gives every change in the tree a cause, or finds that it follows from one. It looks at nothing but the tree, and
/// leaves its marks there. What is not judged when the deadline passes counts as unexamined.
/// `rules` must outlive the result.
Explanation explain(Difference& root, const Deadline& deadline = {}, std::span<const Rule> rules = {});

/// A little later than the time-out, counted from now, so that a comparison that was stopped is still explained.
Deadline deadline_for_explaining(std::optional<std::chrono::seconds> timeout);

}  // namespace diffcause
