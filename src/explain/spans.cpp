#include "explain/spans.h"

#include "io/text.h"

namespace diffcause {

std::vector<Finding> explain_spans(std::string_view left, std::string_view right, std::span<const SpanRule> rules) {
  std::vector<Finding> findings;
  while (left != right) {
    const Parting parting{left, right, common_prefix_size(left, right)};
    std::optional<SpanMatch> match;
    for (auto rule = rules.begin(); !match && rule != rules.end(); ++rule) match = (*rule)(parting);
    if (!match) {
      findings.push_back({Cause::content, false});
      break;
    }
    findings.push_back(match->finding);
    left.remove_prefix(match->left_end);
    right.remove_prefix(match->right_end);
  }
  return findings;
}

}  // namespace diffcause
