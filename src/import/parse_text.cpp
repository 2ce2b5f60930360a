// Each line of a text report has a bar for each level, and then a title, a comment or a line of a diff. Anything else,
// such as a warning that the service stored along with it, is passed over.

#include <vector>

#include "import/load.h"
#include "io/errors.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::string_view bar = "│ ";

std::string without_colour(std::string_view text) {
  static const Regex colour(R"(\x1b\[[\d;]*m)");
  return replace_matches(colour, text, "");
}

bool strip(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::size_t strip_bars(std::string_view& line) {
  std::size_t count = 0;
  while (strip(line, bar)) ++count;
  return count;
}

class TreeBuilder {
 public:
  explicit TreeBuilder(Difference& root) : open_{&root} {}

  /// Tells whether the line after `line` was used too.
  bool add(std::string_view line, std::string_view next) {
    const std::size_t bars = strip_bars(line);
    if (strip(line, "├── ")) {
      open(bars, line, line);
    } else if (strip(line, "│┄")) {
      open_.back()->comments.emplace_back(line.substr(line.starts_with(' ') ? 1 : 0));
    } else if (bars > 0 && line.starts_with("  --- ") && strip_bars(next) == bars - 1 && strip(next, "├── +++ ")) {
      open(bars - 1, line.substr(6), next);
      return true;
    } else {
      add_diff_line(bars, line);
    }
    return false;
  }

 private:
  void open(std::size_t parent, std::string_view left, std::string_view right) {
    if (parent >= deepest_report) throw BadInput("the report is nested too deeply");
    open_.resize(std::min(open_.size(), parent + 1));
    open_.push_back(&open_.back()->children.emplace_back(Difference{std::string(left), std::string(right)}));
  }

  void add_diff_line(std::size_t bars, std::string_view line) {
    // An editor may have trimmed a blank line of context down to its last bar.
    if (line == "│") {
      ++bars;
      line = "";
    }
    std::string& diff = open_.back()->diff;
    if (bars + 1 != open_.size() || (diff.empty() && !line.starts_with("@@ ")) || (line.empty() && bars == 0)) return;
    if (line.empty() || std::string_view("@ +-\\").find(line.front()) != std::string_view::npos)
      diff.append(line.empty() ? " " : line).push_back('\n');
  }

  std::vector<Difference*> open_;  ///< from the root down to the latest node
};

}  // namespace

Difference parse_text_report(std::string_view text) {
  const std::string plain = without_colour(text);
  std::vector<std::string_view> lines = split(plain, '\n');
  std::size_t start = 0;
  while (start + 1 < lines.size() && !(lines[start].starts_with("--- ") && lines[start + 1].starts_with("+++ ")))
    ++start;
  if (start + 1 >= lines.size())
    throw BadInput("this is no report: it has neither JSON nor the lines '--- LEFT' and '+++ RIGHT'");
  if (lines[start].ends_with('\r')) {
    for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  }

  Difference root{std::string(lines[start].substr(4)), std::string(lines[start + 1].substr(4))};
  TreeBuilder builder(root);
  // A last line without its newline was cut short. Only a root's diff has lines without bars, and a blank one ends it.
  for (std::size_t i = start + 2; i + 1 < lines.size() && !(lines[i].empty() && !root.diff.empty()); ++i) {
    if (builder.add(lines[i], lines[i + 1])) ++i;
  }
  if (root.empty()) root.comments.emplace_back("The report ends before its first difference.");
  return root;
}

}  // namespace diffcause
