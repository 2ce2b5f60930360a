#include "diff/line_diff.h"

#include <algorithm>

#include "diff/hunk_writer.h"
#include "diff/sequence_diff.h"
#include "io/text.h"

namespace diffcause {
namespace {

bool starts_line(std::string_view text, std::size_t position) { return position == 0 || text[position - 1] == '\n'; }

/// The start of the line that holds the byte before `position`.
std::size_t previous_line(std::string_view text, std::size_t position) {
  return position < 2 ? 0 : text.rfind('\n', position - 2) + 1;
}

std::size_t next_line(std::string_view text, std::size_t position) {
  return std::min(text.find('\n', position), text.size() - 1) + 1;
}

/// The sizes in bytes of some whole lines at the start and at the end that both texts share.
struct SharedEnds {
  std::size_t head = 0;
  std::size_t tail = 0;

  [[nodiscard]] std::string_view middle(std::string_view text) const {
    return text.substr(head, text.size() - head - tail);
  }
};

SharedEnds shared_ends(std::string_view left, std::string_view right, std::size_t common_prefix) {
  const std::size_t head = starts_line(left, common_prefix) ? common_prefix : previous_line(left, common_prefix);
  const std::size_t tail = common_suffix_size(left.substr(head), right.substr(head));
  if (starts_line(left, left.size() - tail) && starts_line(right, right.size() - tail)) return {head, tail};
  return {head, left.size() - next_line(left, left.size() - tail)};
}

/// Gives up to `lines` lines of each end back to the middle. Returns how many the head and the tail gave.
std::pair<std::size_t, std::size_t> shrink(SharedEnds& ends, std::string_view text, std::size_t lines) {
  std::size_t from_head = 0;
  std::size_t from_tail = 0;
  for (; from_head < lines && ends.head > 0; ++from_head) ends.head = previous_line(text, ends.head);
  for (; from_tail < lines && ends.tail > 0; ++from_tail) {
    ends.tail = text.size() - next_line(text, text.size() - ends.tail);
  }
  return {from_head, from_tail};
}

LineSource source_of(std::span<const std::string_view> lines, std::size_t first_line, bool note_missing_newline) {
  return {{first_line, first_line + lines.size()}, [=](std::string& out, std::size_t line) {
            const std::string_view text = lines[line - first_line];
            out += text;
            if (!text.ends_with('\n')) out += note_missing_newline ? "\n\\ No newline at end of file\n" : "\n";
          }};
}

Range shifted(Range range, std::size_t by) { return {range.begin + by, range.end + by}; }

}  // namespace

LineDiff::LineDiff(std::string_view left, std::string_view right, std::size_t context, const Deadline& deadline)
    : context_(context), note_missing_newline_(left.ends_with('\n') != right.ends_with('\n')) {
  const std::size_t common_prefix = common_prefix_size(left, right);
  if (common_prefix == left.size() && common_prefix == right.size()) return;

  // As with `diff`, a change may slide up to `context` lines into the shared ends. Its context lies beyond that.
  SharedEnds ends = shared_ends(left, right, common_prefix);
  shrink(ends, left, context);
  const auto [before, after] = shrink(ends, left, context);

  left_lines_ = split_lines(ends.middle(left));
  deadline.check();
  right_lines_ = split_lines(ends.middle(right));
  edits_ = diff_sequences(std::span(left_lines_).subspan(before, left_lines_.size() - before - after),
                          std::span(right_lines_).subspan(before, right_lines_.size() - before - after), deadline);
  first_line_ = count_newlines(left.substr(0, ends.head));
  for (Edit& edit : edits_)
    edit = {shifted(edit.left, first_line_ + before), shifted(edit.right, first_line_ + before)};
}

std::vector<LineBlock> LineDiff::blocks() const {
  std::vector<LineBlock> blocks;
  blocks.reserve(edits_.size());
  for (const auto& [left, right] : edits_) {
    blocks.push_back({left.begin, right.begin, std::span(left_lines_).subspan(left.begin - first_line_, left.size()),
                      std::span(right_lines_).subspan(right.begin - first_line_, right.size())});
  }
  return blocks;
}

std::string LineDiff::hunks() const {
  return write_hunks(source_of(left_lines_, first_line_, note_missing_newline_),
                     source_of(right_lines_, first_line_, note_missing_newline_), edits_, context_,
                     [](std::size_t, std::size_t) { return true; });
}

std::string unified_diff(std::string_view left, std::string_view right, std::size_t context, const Deadline& deadline) {
  return LineDiff(left, right, context, deadline).hunks();
}

}  // namespace diffcause
