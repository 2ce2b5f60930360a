#include "report/markup_reports.h"

#include <algorithm>

#include "diff/hunks.h"
#include "io/text.h"
#include "report/escape.h"

namespace diffcause {
namespace {

/// Both languages take a backslash before punctuation to mean the character itself. A colon or an at sign could start
/// a link, and the first character a list or a directive.
std::string literal(std::string_view text) {
  constexpr std::string_view special = "\\`*_<>[]|&#~!:@$";
  std::string out;
  for (const char c : visible(trim(text))) {
    if (special.find(c) != std::string_view::npos ||
        (out.empty() && std::string_view("-+=.").find(c) != std::string_view::npos))
      out += '\\';
    out += c == '\t' ? ' ' : c;
  }
  return out;
}

std::string title_of(const Difference& node) {
  return node.left_title == node.right_title
             ? literal(node.left_title)
             : "Comparing " + literal(node.left_title) + " & " + literal(node.right_title);
}

void write_diff(const Difference& node, std::string_view indent, Output& out) {
  const std::string diff = node.diff.rendered_by(shorten_long_lines);
  for (const std::string_view line : split_lines(diff)) out << indent << visible(trim_end(line, "\n")) << "\n";
}

/// Longer than any run of backticks in the text.
std::string fence_for(std::string_view text) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  std::string fence(longest + 1, '`');
  return fence;
}

void write_markdown(const Difference& node, std::size_t depth, Output& out) {
  out << std::string(std::min<std::size_t>(depth + 1, 6), '#') << " " << title_of(node) << "\n\n";
  for (const std::string& comment : node.comments) out << " * *" << literal(comment) << "*\n\n";
  if (!node.diff.empty()) {
    const std::string fence = fence_for(node.diff.view());
    write_diff(node, "", out << fence << "diff\n");
    out << fence << "\n\n";
  }
  for (const Difference& child : node.children) write_markdown(child, depth + 1, out);
}

void write_restructured_text(const Difference& node, std::size_t depth, Output& out) {
  constexpr std::string_view rulers = "=-`:.'\"~^_*+#";
  const std::string title = node.left_title.empty() && node.right_title.empty() ? "(no name)" : title_of(node);
  // Bytes are never fewer than columns, and a ruler may be too long but not too short.
  const std::string ruler = std::string(std::max<std::size_t>(title.size(), 4), rulers[depth % rulers.size()]) + "\n";
  out << (depth < rulers.size() ? ruler : "") << title << "\n" << ruler << "\n";
  for (const std::string& comment : node.comments) out << literal(comment) << "\n\n";
  if (!node.diff.empty()) {
    write_diff(node, "    ", out << ".. code-block:: diff\n\n");
    out << "\n";
  }
  for (const Difference& child : node.children) write_restructured_text(child, depth + 1, out);
}

}  // namespace

void write_markdown_report(const Difference& root, Output& out) { write_markdown(root, 0, out); }

void write_restructured_text_report(const Difference& root, Output& out) { write_restructured_text(root, 0, out); }

}  // namespace diffcause
