#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "catalogue/pattern.h"
#include "model/cause.h"

// The words with which names and banners speak of a build. data/words.toml describes each list.

namespace diffcause {

using Words = std::set<std::string, std::less<>>;

/// A sentence around a value, which says that it records the build.
struct Banner {
  Pattern before;
  std::optional<Pattern> after;
};

/// One thing that can be recorded about a build, such as its time.
struct Subject {
  Words nouns;
  Words prepositions;
  Words hints;
  bool selects = false;
  std::vector<Banner> banners;
};

struct Vocabulary {
  Words done;
  Words build;
  Words fillers;
  Words qualifiers;
  std::map<std::string, std::vector<std::string>, std::less<>> compounds;
  std::map<Cause, Subject> subjects;
  Words all;  ///< every word above

  std::vector<Pattern> months;  ///< from January on
  std::vector<Pattern> languages;
};

}  // namespace diffcause
