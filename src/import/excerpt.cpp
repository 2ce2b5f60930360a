#include "import/excerpt.h"

#include <algorithm>

#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

const Gap& cut_mark() {
  static const Gap gap{Gap::Reason::partial, "Lines were taken out of the report here."};
  return gap;
}

bool is_marked(const Difference& node) { return std::ranges::find(node.gaps, cut_mark()) != node.gaps.end(); }

Sides<std::ptrdiff_t> stated_sizes(std::string_view header) {
  static const Regex left(R"(^@@ -\d+,\K\d{1,15})");
  static const Regex right(R"(^@@ \S+ \+\d+,\K\d{1,15})");
  const auto size = [header](const Regex& pattern) {
    return static_cast<std::ptrdiff_t>(parse_unsigned(pattern.find(header).value_or("")).value_or(1));
  };
  return {size(left), size(right)};
}

class HunkReader {
 public:
  explicit HunkReader(bool pairs_only) : pairs_only_(pairs_only) {}

  void add(std::string_view line) {
    const std::string_view text = line == "\n" ? line : line.substr(1);
    const bool is_removed = line.starts_with('-');
    const bool is_added = line.starts_with('+');
    if (!is_added && (!is_removed || !block_.right.empty())) end_block();
    if (!is_added) block_.left.push_back(text);
    if (!is_removed) block_.right.push_back(text);
    if (!is_added && !is_removed) end_block();
  }

  Sides<std::string> finish() {
    end_block();
    return std::move(texts_);
  }

  [[nodiscard]] Sides<std::ptrdiff_t> sizes() const { return sizes_; }

 private:
  void end_block() {
    sizes_.left += std::ssize(block_.left);
    sizes_.right += std::ssize(block_.right);
    const std::size_t most = pairs_only_ ? std::min(block_.left.size(), block_.right.size()) : std::string::npos;
    for (std::size_t i = 0; i < std::min(most, block_.left.size()); ++i) texts_.left += block_.left[i];
    for (std::size_t i = 0; i < std::min(most, block_.right.size()); ++i) texts_.right += block_.right[i];
    block_ = {};
  }

  bool pairs_only_;
  Sides<std::vector<std::string_view>> block_;
  Sides<std::string> texts_;
  Sides<std::ptrdiff_t> sizes_{};
};

}  // namespace

void mark_cut(Difference& node) {
  if (!is_marked(node)) node.gaps.push_back(cut_mark());
}

Excerpt excerpt_of(const Difference& node, bool is_last, bool pairs_only) {
  // Such a line stands for others that a limit left out.
  static const Regex stand_in(R"(^.\[ (?:Too much input for diff \(SHA\d+: \w+\)|\d+ lines removed) \]$)");
  Excerpt excerpt{.is_truncated = node.diff.view().find(" lines removed ]\n") != std::string::npos};
  const bool has_mark = is_marked(node);
  const std::vector<std::string_view> lines = split_lines(node.diff.view());
  for (auto line = lines.begin(); line != lines.end();) {
    const Sides<std::ptrdiff_t> stated = line->starts_with('@') ? stated_sizes(*line++) : Sides<std::ptrdiff_t>{};
    HunkReader reader(pairs_only);
    for (; line != lines.end() && !line->starts_with('@'); ++line) {
      if (!line->starts_with('\\') && !stand_in.found_in(*line)) reader.add(*line);
    }
    excerpt.hunks.push_back(reader.finish());
    excerpt.growth += stated.right - stated.left;
    // Context is often trimmed, and blank context at the end is never printed. Both leave the two sides in balance.
    const Sides<std::ptrdiff_t> shown = reader.sizes();
    const bool is_unbalanced = shown.right - shown.left != stated.right - stated.left;
    if (is_unbalanced || (has_mark && shown.left != stated.left)) excerpt.is_cut = true;
    if (is_unbalanced && is_last && line == lines.end() && !has_mark) excerpt.is_truncated = true;
  }
  excerpt.is_cut = excerpt.is_cut || excerpt.is_truncated;
  return excerpt;
}

bool has_comment(const Difference& node, std::string_view lower_case_start) {
  return std::ranges::any_of(node.comments, [lower_case_start](std::string_view comment) {
    return lower_case(comment.substr(0, lower_case_start.size())) == lower_case_start;
  });
}

}  // namespace diffcause
