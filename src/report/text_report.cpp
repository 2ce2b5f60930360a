#include "report/text_report.h"

#include <functional>

#include "diff/hunks.h"
#include "io/text.h"
#include "report/escape.h"

namespace diffcause {
namespace {

std::string_view colour_of(char sign) {
  switch (sign) {
    case '-': return "\x1b[31m";
    case '+': return "\x1b[32m";
    case '@': return "\x1b[0;36m";
    default: return "";
  }
}

/// diffoscope trims the end of each diff. So do we, except where the blanks could be what changed.
std::vector<std::string_view> lines_to_show(std::string_view diff, bool blanks_are_shown_elsewhere) {
  std::vector<std::string_view> lines = split(diff.substr(0, diff.size() - 1), '\n');
  while (!lines.empty() && trim_end(lines.back()).empty()) lines.pop_back();
  if (!lines.empty() && (blanks_are_shown_elsewhere || lines.back().starts_with(' ')))
    lines.back() = trim_end(lines.back());
  return lines;
}

class TextWriter {
 public:
  TextWriter(TextStyle style, Output& out) : style_(style), out_(out) {}

  void write_root(const Difference& root) {
    line("", "--- ", root.left_title);
    line("", "+++ ", root.right_title);
    write_body(root, "", "");
  }

 private:
  void write_child(const Difference& node, const std::string& indent) {
    if (node.left_title == node.right_title) {
      line(indent, "├── ", node.left_title);
    } else {
      line(indent, "│   --- ", node.left_title);
      line(indent, "├── +++ ", node.right_title);
    }
    write_body(node, indent, indent + "│ ");
  }

  void write_body(const Difference& node, const std::string& comment_indent, const std::string& indent) {
    for (const std::string& comment : node.comments) {
      for (const std::string_view text : split(trim_end(comment), '\n')) line(comment_indent, "│┄ ", text);
    }
    const std::string diff =
        style_.shorten_lines ? node.diff.rendered_by(shorten_long_lines) : node.diff.rendered_by(std::identity());
    for (const std::string_view text : lines_to_show(diff, node.rows != Difference::Rows::lines || node.is_echo)) {
      const std::string_view colour = style_.colour && !text.empty() ? colour_of(text.front()) : "";
      line(indent, colour, text, colour.empty() ? "\n" : "\x1b[0m\n");
    }
    for (const Difference& child : node.children) write_child(child, indent);
  }

  void line(std::string_view indent, std::string_view mark, std::string_view text, std::string_view end = "\n") {
    if (is_cut_) return;
    escaped_.clear();
    append_visible(escaped_, text);
    size_ += indent.size() + mark.size() + escaped_.size() + end.size();
    is_cut_ = style_.max_size != 0 && size_ > style_.max_size;
    if (is_cut_) {
      out_ << "Max text output size reached.\n";
    } else {
      out_ << indent << mark << escaped_ << end;
    }
  }

  TextStyle style_;
  Output& out_;
  std::string escaped_;
  std::size_t size_ = 0;
  bool is_cut_ = false;
};

}  // namespace

void write_text_report(const Difference& root, TextStyle style, Output& out) {
  TextWriter(style, out).write_root(root);
}

}  // namespace diffcause
