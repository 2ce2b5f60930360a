#include "report/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/text.h"
#include "model/wording.h"
#include "report/escape.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_version = 40;

/// What is known of how the two builds were made, such as `built with another toolchain`. Empty if nothing is.
std::string circumstances(const Explanation& explanation) {
  constexpr auto phrases = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"package-version", "another version of the package"},
      {"debian-binnmu", "a binNMU"},
      {"toolchain", "built with another toolchain"},
      {"build-flags", "built with other options"},
      {"dependency", "built with other dependencies"},
      {"vcs-state", "built from another commit or tree"},
  });
  std::string all;
  for (auto [name, phrase] : phrases) {
    const auto is_shown = [wanted = name](const DiagnosisReport& report) {
      return report.standing == Standing::real && report.accounted_by == nullptr &&
             (report.diagnosis->id == wanted || name_of(report.diagnosis->cause) == wanted);
    };
    if (std::ranges::none_of(explanation.diagnoses, is_shown)) continue;
    constexpr std::string_view verb = "built ";
    if (all.find(verb) != std::string::npos) phrase.remove_prefix(verb.size());
    all.append(all.empty() ? "" : ", ").append(phrase);
  }
  return all;
}

/// Whether some real change has nothing to do with how the builds were made, as far as is known.
bool has_unaccounted_change(const Explanation& explanation) {
  return std::ranges::any_of(explanation.diagnoses, [](const DiagnosisReport& report) {
    const Cause cause = report.diagnosis->cause;
    return report.accounted_by == nullptr && report.places.front().get().ruling.standing == Standing::real &&
           report.versions.empty() && cause != Cause::toolchain && cause != Cause::build_flags &&
           cause != Cause::dependency && cause != Cause::vcs_state;
  });
}

}  // namespace

std::string revealed_line(std::string_view text) { return revealed(as_one_line(std::string(text))); }

std::string cut_to(std::string_view text, std::size_t start, std::size_t width) {
  const auto character_start = [text](std::size_t at) {
    while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xc0U) == 0x80) --at;
    return std::min(at, text.size());
  };
  const std::size_t begin = character_start(start);
  const std::size_t end = character_start(start + width);
  return fmt::format("{}{}{}", begin > 0 ? "..." : "", text.substr(begin, end - begin), end < text.size() ? "..." : "");
}

std::string headline(const Explanation& explanation) {
  const std::size_t count = explanation.causes.size();
  const auto harmless =
      static_cast<std::size_t>(std::ranges::count(explanation.causes, Standing::harmless, &CauseReport::standing));
  switch (explanation.verdict) {
    case Verdict::identical: return "Identical.";
    case Verdict::noise_only:
      return fmt::format("Noise only: {} account{} for every difference.", count_of(count, "cause"),
                         count == 1 ? "s" : "");
    case Verdict::unproven: return "Probably noise: " + unproven_sentence(explanation);
    case Verdict::incomplete: return "Incomplete: no real change was found, but not everything was examined.";
    case Verdict::real_change: break;
  }
  if (const auto& versions = explanation.review.versions) {
    const auto shown = [](const std::string& text) { return cut_to(visible(as_one_line(text)), 0, longest_version); };
    return fmt::format("REAL CHANGE: another version of the package, {} -> {}.", shown(versions->left),
                       shown(versions->right));
  }
  if (const std::string how = circumstances(explanation); !how.empty()) {
    return fmt::format("REAL CHANGE: {}.{}", how,
                       has_unaccounted_change(explanation) ? " That does not account for everything." : "");
  }
  return fmt::format("REAL CHANGE: {}.{}", count_of(count, "cause"),
                     harmless == 0   ? ""
                     : harmless == 1 ? " The last is harmless."
                                     : fmt::format(" The last {} are harmless.", harmless));
}

std::string unproven_sentence(const Explanation& explanation) {
  const std::size_t count = explanation.causes.size();
  const auto unproven =
      static_cast<std::size_t>(std::ranges::count(explanation.causes, Standing::unproven, &CauseReport::standing));
  return fmt::format("{}{} {} not shown to be harmless.", unproven < count ? fmt::format("{} of ", unproven) : "",
                     count_of(count, "cause"), unproven == 1 ? "is" : "are");
}

std::string consequences_sentence(const Explanation& explanation) {
  std::string line;
  for (const ConsequenceReport& report : explanation.consequences)
    line += (line.empty() ? "Follows from this: " : ", ") + count_of(report.count, noun_for(report.what));
  return line + ".";
}

std::string_view name_or_input(std::string_view file, const Explanation& explanation) {
  return file.empty() ? explanation.left : file;
}

}  // namespace diffcause
