#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "catalogue/pattern.h"
#include "model/cause.h"
#include "model/sides.h"

namespace diffcause {

/// All that a diagnosis can ask about one side of a change.
struct Situation {
  std::string_view shape;   ///< empty for a field whose format says what it is
  std::string_view use;     ///< likewise
  std::string_view format;  ///< of the file
  std::string_view within;  ///< that, and the formats of the files around it, with spaces between them
  std::string_view file;    ///< its name, with its folders
  std::string_view maker;   ///< what the file says, anywhere in it, about the program that made it
  std::string_view member;
  std::string_view view;
  std::string_view key;
  std::string_view relation;  ///< how the values of the two sides relate
  std::string_view before;
  std::string_view value;
  std::string_view after;
};

/// One way in which one generator goes wrong. docs/catalogue.md describes the fields.
struct Diagnosis {
  /// How much it proves to recognise it.
  enum class Shows { nothing, origin, idiom };

  struct Condition {
    std::string_view Situation::* field = nullptr;
    Pattern pattern;
    std::string as_written;  ///< its name and pattern, for a reader
  };

  /// What to look for in a source tree. docs/source.md describes the fields.
  struct Lead {
    enum class Role { generator, value, addition };

    Pattern file;
    Pattern line;
    std::string why;
    Role role = Role::generator;
    std::optional<Pattern> output;
    std::optional<Pattern> value;
  };

  std::string id;
  Cause cause = Cause::content;
  std::string generator;
  std::string what;  ///< a sentence on what the generator does; the diagnosis of a whole cause may have none
  std::string fix;
  bool is_tried = false;  ///< a test applies the fix to the real generator
  Shows shows = Shows::nothing;
  std::vector<Condition> conditions;
  std::vector<Lead> leads;

  /// The first condition that does not hold on both sides. Null if it fits.
  [[nodiscard]] const Condition* unmet_condition(const Sides<Situation>& sides) const;
};

/// The diagnosis of `cause` whose conditions hold on both sides. Of several, the one that shows most wins, then the one
/// with most conditions, so that their order in the catalogue means nothing. Each cause has one without conditions.
const Diagnosis& diagnose(Cause cause, const Sides<Situation>& sides);

/// Tries the same diagnoses on one change after another. Those of one file are much alike, so a diagnosis is not tried
/// again while the text that ruled it out stays the same. The texts of all situations must outlive the search.
class DiagnosisSearch {
 public:
  explicit DiagnosisSearch(std::span<const Diagnosis* const> candidates);
  /// It finds what `diagnose` does.
  explicit DiagnosisSearch(Cause cause);

  /// Null if none does.
  const Diagnosis* first_to_fit(const Sides<Situation>& sides);

 private:
  struct Candidate {
    const Diagnosis* diagnosis = nullptr;
    const Diagnosis::Condition* unmet = nullptr;
    Sides<std::string_view> unmet_by;
  };

  std::vector<Candidate> candidates_;
};

}  // namespace diffcause
