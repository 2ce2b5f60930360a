// Each line of a text report has a bar for each level, and then a title, a comment or a line of a diff. Anything else,
// such as a warning that the service stored along with it, is passed over.
//
// People edit these files. They put several reports into one, write notes between them, and replace lines by `...`.

#include <fmt/format.h>

#include <span>
#include <vector>

#include "import/excerpt.h"
#include "import/load.h"
#include "io/errors.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::string_view bar = "│ ";
constexpr std::string_view branch = "├── ";
constexpr std::string_view untitled = "(untitled)";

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

std::string title_in(std::string_view line) { return std::string(trim_end(line, "\r")); }

bool starts_diff_line(std::string_view line) {
  return !line.empty() && std::string_view("@ +-\\").find(line.front()) != std::string_view::npos;
}

class TreeBuilder {
 public:
  TreeBuilder(Difference& root, bool has_crlf) : open_{&root}, has_crlf_(has_crlf) {}

  /// Tells whether the line after `line` was used too.
  bool add(std::string_view line, std::string_view next) {
    static const Regex dots(R"(^(?:│ ?)* ?(?:\.\.\.|…|\[\.\.\.\]|\(\.\.\.\)))");
    // A line of context has one blank more than a mark that stands among the bars.
    const bool is_mark = dots.found_in(line) && line.find("│  ") == std::string_view::npos && !line.starts_with(' ');
    const std::size_t bars = strip_bars(line);
    // A carriage return can be a part of a compared line, but not of a hunk's header.
    if (line.starts_with("@@ ")) has_crlf_ = line.ends_with('\r');
    if (has_crlf_ && line.ends_with('\r')) line.remove_suffix(1);
    if (is_mark) {
      mark_cut(*open_.back());
    } else if (strip(line, branch)) {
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
    open_.push_back(&open_.back()->children.emplace_back(Difference{title_in(left), title_in(right)}));
  }

  void add_diff_line(std::size_t bars, std::string_view line) {
    // An editor may have trimmed a blank line of context down to its last bar.
    if (line == "│") {
      ++bars;
      line = "";
    }
    // Only a root's diff has lines without bars, and a blank one ends its hunk.
    if (bars == 0) {
      is_in_root_hunk_ = line.starts_with("@@ ") || (is_in_root_hunk_ && !line.empty());
      if (!is_in_root_hunk_) return;
    }
    const bool is_telling = line.starts_with("@@ ") || line.starts_with('-') || line.starts_with('+');
    if (bars == open_.size() && is_telling) open(bars - 1, untitled, untitled);
    DiffText& diff = open_.back()->diff;
    if (bars + 1 != open_.size() || (diff.empty() && !is_telling)) return;
    if (diff.empty() && !line.starts_with("@@ ")) {
      diff.append(std::string("@@ -0,0 +0,0 @@\n"));
      mark_cut(*open_.back());
    }
    if (line.empty() || starts_diff_line(line)) diff.append(std::string(line.empty() ? " " : line) + "\n");
  }

  std::vector<Difference*> open_;  ///< from the root down to the latest node
  bool has_crlf_;
  bool is_in_root_hunk_ = false;
};

/// Within the diff of a root, two such lines could also be a removed `-- a` and an added `++ b`.
bool starts_report(Lines lines, std::size_t at, bool is_first) {
  if (at + 1 >= lines.size() || !lines[at].starts_with("--- ") || !lines[at + 1].starts_with("+++ ")) return false;
  const std::string_view third = at + 2 < lines.size() ? lines[at + 2] : "";
  return is_first || !starts_diff_line(lines[at - 1]) || third.starts_with("@@ ") || third.starts_with(branch) ||
         third.starts_with("│");
}

/// `lines` ends with one that is no part of the report.
Difference parse_one(Difference root, Lines lines, bool has_crlf) {
  TreeBuilder builder(root, has_crlf);
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (builder.add(lines[i], lines[i + 1])) ++i;
  }
  if (root.empty()) root.comments.emplace_back("The report ends before its first difference.");
  return root;
}

}  // namespace

Difference parse_text_report(std::string_view text) {
  static const Regex nested_hunk(R"((?m)^├── .*\n(?:│.*\n)*?(?:│ )+@@ -\d)");
  const std::string plain = without_colour(text);
  // The last of these is empty, or else was cut short.
  const std::vector<std::string_view> lines = split(plain, '\n');
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (starts_report(lines, at, starts.empty())) starts.push_back(at);
  }
  if (starts.empty()) {
    constexpr std::size_t longest_note = 16 * 1024;
    if (!nested_hunk.found_in(std::string_view(plain).substr(0, longest_note)))
      throw BadInput("this is no report: it has neither JSON nor the lines '--- LEFT' and '+++ RIGHT'");
    return parse_one({std::string(untitled), std::string(untitled)}, lines, false);
  }

  Difference all{.format = "directory"};
  all.left_title = all.right_title = fmt::format("{} reports", starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t start = starts[i];
    const std::size_t end = i + 1 < starts.size() ? starts[i + 1] + 1 : lines.size();
    all.children.push_back(parse_one({title_in(lines[start].substr(4)), title_in(lines[start + 1].substr(4))},
                                     Lines(lines).subspan(start + 2, end - start - 2), lines[start].ends_with('\r')));
  }
  return starts.size() == 1 ? std::move(all.children.front()) : std::move(all);
}

}  // namespace diffcause
