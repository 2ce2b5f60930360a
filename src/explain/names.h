#pragma once

#include <string_view>

#include "catalogue/vocabulary.h"
#include "explain/policy.h"

namespace diffcause {

/// Reads the names and banners of one file, to learn whether they say that a value records the build.
class Names {
 public:
  /// `is_made_by_build` if the file is compiled, or is known to record the time of its build.
  Names(std::string_view path, bool is_made_by_build);

  /// `key` is the name that the value is bound to. The texts around the value reach to the ends of its passage.
  struct Surroundings {
    Use use = Use::unknown;
    std::string_view key;
    std::string_view before;
    std::string_view after;
  };

  [[nodiscard]] Tie tie(Cause subject, const Surroundings& around) const;

 private:
  /// How much the file itself says. `build_host` in a file of settings is where to build, but in a generated header it
  /// is where that was done.
  enum class Purpose { configures, unknown, made_by_build, describes_build };

  [[nodiscard]] Tie tie_of_key(const Subject& subject, std::string_view key, Use use) const;
  [[nodiscard]] Tie tie_of_name(const Subject& subject, std::string_view name, Use use) const;
  [[nodiscard]] Tie tie_of_format(const Subject& subject, std::string_view format) const;
  [[nodiscard]] std::optional<Tie> tie_of_text(const Subject& subject, const Surroundings& around) const;

  Purpose purpose_ = Purpose::unknown;
  Words own_words_;  ///< of the file's path, where the name of the project is likely to be
};

}  // namespace diffcause
