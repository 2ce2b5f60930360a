#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "io/regex.h"

namespace diffcause {

/// A regular expression that is compiled when it is first used. One run needs few of those in the catalogue.
class Pattern {
 public:
  explicit Pattern(std::string source) : state_(std::make_shared<State>()) { state_->source = std::move(source); }

  [[nodiscard]] const Regex& regex() const {
    std::call_once(state_->once, [this] { state_->regex.emplace(state_->source); });
    return *state_->regex;  // NOLINT(bugprone-unchecked-optional-access): the line above fills it
  }
  [[nodiscard]] bool found_in(std::string_view text) const { return regex().found_in(text); }

 private:
  struct State {
    std::string source;
    std::once_flag once;
    std::optional<Regex> regex;
  };

  std::shared_ptr<State> state_;
};

}  // namespace diffcause
