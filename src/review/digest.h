#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "explain/files.h"
#include "model/review.h"
#include "review/topics.h"

namespace diffcause::review {

using Lines = std::vector<std::string>;

/// The file that an entry is about.
struct Subject {
  Path path;
  std::string name;
  Rank rank = Rank::source;
};

enum class Folded { version, line_numbers, further_line_numbers, stubs, repeats, checkout };

/// Gathers the entries of a review, and counts what is folded.
class Digest {
 public:
  explicit Digest(Review& review);

  /// Adds to the entry with this topic, file and `what`, which is made if need be.
  void add(Topic topic, const Subject& subject, const std::string& what, Lines lines = {},
           std::vector<std::string> names = {});

  void fold(Folded what, std::string_view name, std::size_t count = 1);
  void fold(std::string what, std::string_view unit, std::string_view name, std::size_t count);

  /// Whether the right text is the left one with the new version of the package in place of the old.
  [[nodiscard]] bool differ_only_in_version(std::string_view left, std::string_view right) const;

  /// Whether the same lines were offered before, whatever their spacing.
  bool is_repeated(std::string lines);

  /// Puts the entries of each section in the order of their ranks.
  void finish();

 private:
  Review& review_;
  std::vector<Sides<std::string>> spellings_;  ///< of the two versions
  std::map<std::tuple<Topic, std::string, std::string>, std::size_t> entries_;
  std::map<std::string, Rank> ranks_;
  std::set<std::pair<std::string, std::string>> folded_names_;
  std::unordered_set<std::string> seen_;
};

/// A removed and an added line, each after `label`. Long ones start shortly before they part.
Lines value_lines(std::string_view label, const std::optional<std::string>& left,
                  const std::optional<std::string>& right);

/// `sign` and the text, without its line end. What is cut from a very long one is counted.
std::string line_of(char sign, std::string_view text, std::size_t start = 0);

/// Where to start showing two long lines, so that their first difference is in view.
std::size_t start_for(std::string_view left, std::string_view right);

}  // namespace diffcause::review
