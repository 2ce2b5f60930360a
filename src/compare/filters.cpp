#include "compare/filters.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <map>

#include "compare/fields.h"
#include "diff/rework.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::string_view hex_command = "xxd {}";

/// Our title, and what diffoscope would have run.
constexpr auto replaced_commands = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"functions", "objdump --line-numbers --disassemble --demangle --reloc --no-show-raw-insn --section=.text {}"},
    {"debug information", "readelf --wide --debug-dump=info {}"},
    {"debug information", "readelf --wide --debug-dump=rawline {}"},
    {"unwind tables", "readelf --wide --debug-dump=frames {}"},
    {"file header", "readelf --wide --file-header {}"},
    {"segments", "readelf --wide --program-header {}"},
    {"sections", "readelf --wide --sections {}"},
    {"symbols", "readelf --wide --symbols {}"},
    {"dynamic symbols", "readelf --wide --symbols {}"},
    {"imports and slots", "readelf --wide --relocs {}"},
    {"pointers in data", "readelf --wide --relocs {}"},
    {"dynamic section", "readelf --wide --dynamic {}"},
    {"symbol versions", "readelf --wide --version-info {}"},
    {"archive index", "nm --print-armap {}"},
    {"other bytes", hex_command},
});

/// The section that a view shows, if it shows one.
std::string section_of(const std::string& title) {
  static const Regex section(R"(-dump=\K\S+(?= \{\}$)|^(?:strings|data|sizes) in \K\S+$|^unprintable bytes of \K\S+$)");
  return title == "functions" ? ".text" : std::string(section.find(title).value_or(""));
}

/// A view of our own is also known by the command line of the diffoscope view that it replaces.
bool excludes_view(const Filters& filters, const std::string& title) {
  if (filters.excluded_commands.empty()) return false;
  if ((title.find("{}") != std::string::npos || title == "lsattr") && excludes_command(filters, title)) return true;
  if (title.starts_with("data in ") || title.starts_with("strings in ")) {
    return excludes_command(filters, fmt::format("readelf --wide --decompress --hex-dump={} {{}}", section_of(title)));
  }
  return std::ranges::any_of(replaced_commands, [&](const auto& entry) {
    return entry.first == title && excludes_command(filters, entry.second);
  });
}

bool is_member_metadata(const Change& change) {
  constexpr auto kinds = std::array{Kind::mode, Kind::umask, Kind::owner, Kind::builder, Kind::member_time, Kind::size};
  return !change.member.empty() && std::ranges::count(kinds, change.kind) != 0;
}

constexpr std::string_view masked = "[masked]";

class TreeFilter {
 public:
  TreeFilter(const Filters& filters, std::size_t context_lines) : filters_(filters), context_lines_(context_lines) {}

  /// Tells whether anything was left out.
  bool apply(Difference& node) {
    const bool had_diff = !node.diff.empty();
    bool left_out = !filters_.masks.empty() && apply_masks(node);
    left_out = (filters_.only_names_of_members && drop_member_metadata(node)) || left_out;
    // An excluded command is a way to show a difference, and so the difference remains. Metadata is only that.
    bool still_differs = node.role == Difference::Role::file && node.rows == Difference::Rows::xxd && had_diff &&
                         excludes_command(filters_, hex_command);
    if (still_differs) node.diff = {};
    if (filters_.max_lines_in_a_row != 0 && !node.diff.empty()) left_out = shorten_runs(node) || left_out;

    const bool had_children = !node.children.empty();
    std::erase_if(node.children, [&](Difference& child) {
      const bool is_view = child.role == Difference::Role::view;
      const bool is_command = is_view && is_excluded_view(child, node);
      still_differs = still_differs || (is_command && !is_file_metadata(child.left_title));
      const bool is_excluded = is_command || (is_view && !section_of(child.left_title).empty() &&
                                              excludes_name(filters_, section_of(child.left_title)));
      left_out = is_excluded || apply(child) || left_out;
      return is_excluded || child.empty();
    });
    if (node.diff.empty() && (had_diff || left_out)) node.changes.clear();
    if ((had_diff || had_children) && node.diff.empty() && node.children.empty() && node.gaps.empty())
      node.comments.clear();
    if (still_differs && node.empty()) node.comments.emplace_back("Files differ");
    hides_a_difference_ = hides_a_difference_ || still_differs;
    return left_out || still_differs;
  }

  [[nodiscard]] bool hides_a_difference() const { return hides_a_difference_; }

 private:
  static bool is_file_metadata(std::string_view title) {
    return title == "stat {}" || title.starts_with("getfacl") || title == "lsattr";
  }

  [[nodiscard]] bool is_excluded_view(const Difference& view, const Difference& file) const {
    const bool is_zip_details = file.format == "zip" && view.left_title == "member headers";
    return is_zip_details ? excludes_command(filters_, "zipdetails --redact --utc {}")
                          : excludes_view(filters_, view.left_title);
  }

  [[nodiscard]] std::string mask(std::string_view line) const {
    std::string text(line);
    for (const Regex& pattern : filters_.masks) text = replace_matches(pattern, text, masked);
    return text;
  }

  /// Each passage keeps to its part of the text.
  void mask_value(std::string& text, Reading& reading) const {
    for (const Regex& pattern : filters_.masks) {
      // The end of each match, and where that is after masking.
      std::map<std::size_t, std::size_t> ends{{0, 0}};
      for (const std::string_view match : all_matches(pattern, text)) {
        const auto [before, after] = *ends.rbegin();
        const std::size_t begin = position_in(text, match);
        ends[begin + match.size()] = after + (begin - before) + masked.size();
      }
      const auto move = [&ends](std::size_t& at) {
        const auto [before, after] = *std::prev(ends.upper_bound(at));
        if (at != std::string::npos) at = after + (at - before);
      };
      for (Passage& passage : reading) {
        move(passage.begin);
        move(passage.end);
      }
      text = replace_matches(pattern, text, masked);
    }
  }

  bool apply_masks(Difference& node) const {
    if (node.diff.empty()) return false;
    std::string diff =
        rewrite_lines(node.diff.view(), context_lines_, [this](std::string_view line) { return mask(line); });
    if (diff == node.diff.view()) return false;
    node.diff = std::move(diff);
    std::erase_if(node.changes, [this](const Change& change) {
      return change.left && change.right && mask(*change.left) == mask(*change.right);
    });
    for (Change& change : node.changes) {
      if (change.kind != Kind::text) continue;
      if (change.left) mask_value(*change.left, change.sites.left.reading);
      if (change.right) mask_value(*change.right, change.sites.right.reading);
    }
    return true;
  }

  bool drop_member_metadata(Difference& node) const {
    static const Regex before_name(R"(^.*? \d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6} )");
    if (std::erase_if(node.changes, is_member_metadata) == 0 && node.left_title != "zipinfo {}") return false;
    node.diff = node.left_title != "file list"
                    ? changes_diff(node.changes)
                    : rewrite_lines(node.diff.view(), context_lines_, [](std::string_view line) {
                        return std::string(line.substr(before_name.find(line).value_or("").size()));
                      });
    if (node.left_title == "zipinfo {}") node.left_title = node.right_title = "file list";
    return true;
  }

  bool shorten_runs(Difference& node) const {
    std::string diff = shorten_changed_runs(node.diff.view(), filters_.max_lines_in_a_row);
    const bool shortened = diff != node.diff.view();
    node.diff = std::move(diff);
    if (shortened) node.gaps.push_back({Gap::Reason::limit, "--max-diff-block-lines-saved left out some lines."});
    return shortened;
  }

  const Filters& filters_;
  std::size_t context_lines_;
  bool hides_a_difference_ = false;
};

}  // namespace

bool excludes_command(const Filters& filters, std::string_view command) {
  return std::ranges::any_of(filters.excluded_commands,
                             [command](const Regex& pattern) { return pattern.found_in(command); });
}

Gap filtered_gap() { return {Gap::Reason::filter, "A filter left out some differences."}; }

bool excludes_name(const Filters& filters, const std::string& name) {
  return std::ranges::any_of(filters.excluded_names, [&name](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
  });
}

void apply_filters(Difference& root, const Filters& filters, std::size_t context_lines) {
  const bool any = !filters.excluded_names.empty() || !filters.excluded_commands.empty() || !filters.masks.empty() ||
                   filters.only_names_of_members || filters.max_lines_in_a_row != 0;
  TreeFilter filter(filters, context_lines);
  if (!any || !filter.apply(root)) return;
  root.gaps.push_back(filtered_gap());
  // The user has asked not to see that difference, and not to let it pass.
  if (filter.hides_a_difference()) root.gaps.back().reason = Gap::Reason::partial;
}

}  // namespace diffcause
