#include "compare/dumps.h"

#include <fmt/format.h>

#include <algorithm>

#include "compare/fields.h"
#include "diff/hex_diff.h"
#include "io/text.h"

namespace diffcause {
namespace {

// More, or longer, changed strings than this are content, whatever they say.
constexpr std::size_t most_strings = 100'000;
constexpr std::size_t longest_string = 64 * kibibyte;
// With more changes than this that can be neither a string nor a time, one stands for all of them. Among so many, some
// look like a time by chance, so these go too if they are as many.
constexpr std::ptrdiff_t most_binary_changes = 32;
constexpr std::size_t widest_margin = 4 * kibibyte;
constexpr std::size_t sample_size = 16;

HexSide hex_side(const Dump& dump) {
  return {dump.bytes, dump.style == Dump::Style::xxd ? write_xxd_row : write_readelf_row, dump.address, dump.heading,
          dump.footer};
}

bool is_string_byte(char c) { return is_printable_ascii(c) || c == '\t' || static_cast<std::uint8_t>(c) >= 0x80; }

std::string_view text_of(const Dump& dump, Range range) { return dump.bytes.view().substr(range.begin, range.size()); }

/// Cuts each edit that keeps its length at the NULs that both sides have, so that no change spans two strings.
std::vector<Edit> cut_at_terminators(std::string_view left, std::string_view right, const std::vector<Edit>& edits) {
  std::vector<Edit> parts;
  for (const Edit& edit : edits) {
    if (edit.left.size() != edit.right.size() || parts.size() > most_strings) {
      parts.push_back(edit);
      continue;
    }
    const std::string_view a = left.substr(edit.left.begin, edit.left.size());
    const std::string_view b = right.substr(edit.right.begin, edit.right.size());
    for (std::size_t end = common_prefix_size(a, b); end < a.size();
         end += common_prefix_size(a.substr(end), b.substr(end))) {
      const std::size_t begin = end;
      while (end < a.size() && (a[end] != '\0' || b[end] != '\0' || parts.size() > most_strings)) ++end;
      parts.push_back(
          {{edit.left.begin + begin, edit.left.begin + end}, {edit.right.begin + begin, edit.right.begin + end}});
    }
  }
  return parts;
}

/// Widens each edit to the string around it, and joins those that share one.
std::vector<Edit> widen_to_strings(std::string_view left, const std::vector<Edit>& edits) {
  std::vector<Edit> strings;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    Edit edit = edits[i];
    const std::size_t floor = std::max(strings.empty() ? 0 : strings.back().left.end,
                                       edit.left.begin - std::min(edit.left.begin, widest_margin));
    const std::size_t ceiling =
        std::min(i + 1 < edits.size() ? edits[i + 1].left.begin : left.size(), edit.left.end + widest_margin);
    for (; edit.left.begin > floor && is_string_byte(left[edit.left.begin - 1]); --edit.left.begin) --edit.right.begin;
    for (; edit.left.end < ceiling && is_string_byte(left[edit.left.end]); ++edit.left.end) ++edit.right.end;
    if (!strings.empty() && strings.back().left.end == edit.left.begin) {
      strings.back().left.end = edit.left.end;
      strings.back().right.end = edit.right.end;
    } else {
      strings.push_back(edit);
    }
  }
  return strings;
}

Sides<Site> sites_of(const Dump& left, const Dump& right, const Edit& edit) {
  return {{Site::Unit::byte, left.address + edit.left.begin}, {Site::Unit::byte, right.address + edit.right.begin}};
}

Change first_bytes_change(const Dump& left, const Dump& right, const Edit& edit, Kind kind) {
  const std::size_t common = common_prefix_size(text_of(left, edit.left), text_of(right, edit.right));
  const auto sample = [common](std::string_view bytes) {
    bytes.remove_prefix(common);
    return to_hex(bytes.substr(0, sample_size)) + (bytes.size() > sample_size ? "..." : "");
  };
  return {.kind = kind,
          .left = sample(text_of(left, edit.left)),
          .right = sample(text_of(right, edit.right)),
          .sites = sites_of(left, right, edit)};
}

bool holds_words(std::string_view bytes) {
  constexpr int shortest_word = 4;
  return !std::ranges::search_n(bytes, shortest_word, true, {}, is_printable_ascii).empty();
}

/// Whether both sides have a byte close to the edit that can be the highest of a time in seconds, from 2001 to 2038.
bool may_be_time(const Dump& left, const Dump& right, const Edit& edit) {
  constexpr std::size_t reach = 3;
  const std::size_t back = std::min({edit.left.begin, edit.right.begin, reach});
  const std::string_view a = left.bytes.view().substr(edit.left.begin - back, back + 1 + reach);
  const std::string_view b = right.bytes.view().substr(edit.right.begin - back, back + 1 + reach);
  const auto is_high = [](char c) { return static_cast<signed char>(c) >= 0x3b; };
  return std::ranges::mismatch(a, b, [&](char x, char y) { return !is_high(x) || !is_high(y); }).in1 != a.end() &&
         a.size() == b.size();
}

void add_changes(const Dump& left, const Dump& right, const std::vector<Edit>& edits, Kind kind,
                 std::vector<Change>& changes) {
  if (kind != Kind::text || edits.size() > most_strings) {
    changes.push_back(first_bytes_change(left, right, edits.front(), kind == Kind::text ? Kind::content : kind));
    return;
  }
  std::vector<Edit> strings =
      widen_to_strings(left.bytes.view(), cut_at_terminators(left.bytes.view(), right.bytes.view(), edits));
  const auto is_binary = [&](const Edit& edit) {
    return !holds_words(text_of(left, edit.left)) && !holds_words(text_of(right, edit.right));
  };
  const auto is_plain_data = [&](const Edit& edit) { return is_binary(edit) && !may_be_time(left, right, edit); };
  if (std::ranges::count_if(strings, is_plain_data) > most_binary_changes) {
    changes.push_back(first_bytes_change(left, right, *std::ranges::find_if(strings, is_plain_data), Kind::content));
    std::erase_if(strings, is_plain_data);
    if (std::ranges::count_if(strings, is_binary) > most_binary_changes) std::erase_if(strings, is_binary);
  }
  for (const Edit& edit : strings) {
    Sides<std::string_view> text{text_of(left, edit.left), text_of(right, edit.right)};
    if (text.left == text.right) continue;
    // A string can grow into its padding.
    const Sides<std::string_view> bare{trim_end(text.left, {"\0", 1}), trim_end(text.right, {"\0", 1})};
    const auto is_string = [](std::string_view bytes) {
      return bytes.size() > 3 && std::ranges::all_of(bytes, is_printable_ascii);
    };
    if (bare.left != bare.right && is_string(bare.left) && is_string(bare.right)) text = bare;
    if (std::max(edit.left.size(), edit.right.size()) > longest_string) {
      changes.push_back(first_bytes_change(left, right, edit, Kind::content));
    } else {
      changes.push_back({.kind = Kind::text,
                         .left = std::string(text.left),
                         .right = std::string(text.right),
                         .sites = sites_of(left, right, edit)});
    }
  }
}

/// Tells whether any row differs.
bool add_rows(const Dump& left, const Dump& right, const ByteDiff& diff, std::size_t context, Difference& node) {
  HexDiff rows = hex_diff(hex_side(left), hex_side(right), diff, context);
  if (rows.unified.empty()) return false;
  node.diff.append(std::move(rows.unified));
  for (std::string& note : rows.notes) {
    // A node can hold many dumps, and each row has its address anyway.
    constexpr std::size_t most_notes = 8;
    if (node.comments.size() < most_notes && std::ranges::count(node.comments, note) == 0)
      node.comments.push_back(std::move(note));
  }
  return true;
}

}  // namespace

void compare_dumps(const Dump& left, const Dump& right, Kind kind, const Scope& scope, Difference& node) {
  const ByteDiff diff = diff_bytes(left.bytes, right.bytes, scope.options.deadline);
  if (!scope.options.is_reported && !diff.edits.empty()) {
    node.diff.append(changes_diff({first_bytes_change(left, right, diff.edits.front(), kind)}));
  } else if (!add_rows(left, right, diff, scope.options.context_lines, node)) {
    return;
  }
  node.rows = left.style == Dump::Style::xxd ? Difference::Rows::xxd : Difference::Rows::readelf_hex;
  if (!diff.edits.empty()) add_changes(left, right, diff.edits, kind, node.changes);
  if (left.address != right.address) {
    node.changes.push_back({.kind = Kind::offset,
                            .name = "address",
                            .left = fmt::format("{:#x}", left.address),
                            .right = fmt::format("{:#x}", right.address)});
  }
}

}  // namespace diffcause
