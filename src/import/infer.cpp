// A stored report has lost the kinds of its values, so they are told from its titles. It never shows that nothing else
// differs, and so never gives the verdict noise-only; the aim is to name causes without calling a symptom a real
// change.

#include <algorithm>
#include <array>

#include "diff/hunks.h"
#include "import/lines.h"
#include "import/load.h"
#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

bool is_view(const Difference& node, const Difference& parent) {
  static const Regex titles(
      R"(\{\}|^(file list|filetype from .*|encoding|line order|header|metadata|Pretty-printed|Python bytecode|other bytes|member headers|layout|)"
      R"(functions|compression( header)?|end of archive|xz --list|zipnote .*|Files|Checksums-\w+|Image \w+|sng|(strings|data|sizes) in \S+)$)");
  return titles.found_in(node.left_title) || (node.left_title == parent.left_title && node.children.empty()) ||
         parent.format == "elf" || parent.role != Difference::Role::file;
}

std::string format_of(const Difference& node) {
  struct Sign {
    Regex title;
    std::string_view format;
  };
  static const auto by_child = std::to_array<Sign>({{Regex("^(readelf|objdump --line)"), "elf"},
                                                    {Regex("^zip(info|details|note)"), "zip"},
                                                    {Regex("^Python bytecode"), "pyc"},
                                                    {Regex("^(procyon|javap)"), "java-class"},
                                                    {Regex(R"(^(control|data)\.tar)"), "deb"},
                                                    {Regex("^file list"), "tar"}});
  for (const Sign& sign : by_child) {
    const auto shows = [&](const Difference& child) {
      return sign.title.found_in(child.left_title) && !node.left_title.starts_with(child.left_title);
    };
    if (std::ranges::any_of(node.children, shows)) return std::string(sign.format);
  }
  return node.left_title.ends_with(".gz") ? "gzip" : "";
}

void use_changes(Difference& node, std::vector<Change> changes) {
  node.changes = std::move(changes);
  node.is_echo = true;
}

void treat_as_hint(Difference& node) {
  use_changes(node, text_changes(node));
  node.is_hint = true;
}

/// For each pair of changed lines: a change of `kind` with what `value` finds in them, or else a hint.
void pick_values(Difference& node, Kind kind, const Regex& value) {
  for (const ChangedBlock& block : changed_blocks(node.diff)) {
    for (std::size_t i = 0; i < std::max(block.removed.size(), block.added.size()); ++i) {
      const auto in = [&](const std::vector<std::string_view>& lines) {
        return std::optional<std::string>(i < lines.size() ? value.find(lines[i]) : std::nullopt);
      };
      if (Change change{kind, "", "", in(block.removed), in(block.added)}; change.left != change.right)
        node.changes.push_back(std::move(change));
    }
  }
  if (node.changes.empty()) treat_as_hint(node);
}

void infer_hex_dump(Difference& node) {
  const std::string& title = node.left_title;
  node.rows = title.starts_with("readelf") || title.starts_with("data in") ? Difference::Rows::readelf_hex
                                                                           : Difference::Rows::xxd;
  static const Regex plain_data(R"(=\.(ro)?data[ .](?!rel)|=\.interp )");
  use_changes(node, hex_changes(node.diff));
  if (title.find("=.gnu_debug") != std::string::npos) {
    node.changes = {{Kind::debug_link, "", "debug link"}};
  } else {
    // Bytes that are no text may be addresses, or the output of a compressor.
    const auto is_text = [](const Change& change) {
      return change.left->size() > 7 && std::ranges::all_of(*change.left + *change.right, is_printable_ascii);
    };
    if (!plain_data.found_in(title) || !std::ranges::all_of(node.changes, is_text)) node.is_hint = true;
  }
}

void infer_lines(Difference& node, const Difference& parent) {
  static const Regex hex_row(R"((?m)^[-+](?:  0x[\da-f]{8,16} |[\da-f]{8,16}: )[\da-f]{2})");
  static const Regex build_id(R"(Build ID: \K[\da-f]+)");
  static const Regex gzip_time(R"(last modified: \K[^,\n]+)");
  static const Regex pyc_time(R"(^moddate: +\K.*)");
  static const Regex modified(R"(^Modify: \K.*)");
  static const Regex compiler(R"(\]  \K.*)");
  const std::string& title = node.left_title;
  if (title == "file list" || title.starts_with("zipinfo {")) return use_changes(node, listing_changes(node.diff));
  if (title.starts_with("objdump") || parent.left_title == "functions")
    return use_changes(node, instruction_changes(node.diff));
  if (hex_row.found_in(node.diff)) return infer_hex_dump(node);
  if (title.find("--notes") != std::string::npos) return pick_values(node, Kind::build_id, build_id);
  if (title.find("=.comment") != std::string::npos) return pick_values(node, Kind::toolchain, compiler);
  if (title == "filetype from file(1)") return pick_values(node, Kind::build_time, gzip_time);
  if (title == "Python bytecode") return pick_values(node, Kind::build_time, pyc_time);
  if (title == "stat {}") return pick_values(node, Kind::member_time, modified);
  if (title == "line order") {
    use_changes(node, {{Kind::content_order}});
  } else if (title == "encoding") {
    use_changes(node, {{Kind::encoding}});
  } else if (node.role == Difference::Role::view && title != parent.left_title && title != "Pretty-printed") {
    treat_as_hint(node);
  } else {
    use_changes(node, text_changes(node));
  }
}

/// Files that are named after build IDs come and go with those.
void excuse_debug_files(Difference& listing) {
  for (Change& change : listing.changes) {
    if (change.kind == Kind::presence && change.member.find("/.build-id/") != std::string::npos)
      change.kind = Kind::build_id;
  }
}

/// Digests and sizes cannot be checked without the files. The other lines of the files that list them do count.
void excuse_checksums(Difference& node) {
  static const Regex names(R"((?:^|/)(?:md5sums|RECORD|MANIFEST\.MF|control|[\w-]+\.SF)$)");
  static const Regex derived(
      R"(^(?:[\da-f]{32}  |.*,sha\d+=[\w-]+,\d+\s*$|(?:[\w-]+-Digest[\w-]*|Name|Installed-Size|Build-Ids): | [A-Za-z\d+/]*=+\s*$|\s*$))");
  if (!names.found_in(node.left_title)) return;
  std::erase_if(node.changes, [](const Change& change) {
    return derived.found_in(change.left.value_or("")) && derived.found_in(change.right.value_or(""));
  });
}

/// Whether the last hunk has fewer added lines than its header implies. Blank context at its end is never printed.
bool lacks_lines(std::string_view diff) {
  static const Regex count(R"((?m)^@@ .*?[-+]\d+\K(?:,\d+)?(?= [-+]))");
  static const Regex right_count(R"((?m)^@@ .* \+\d+\K(?:,\d+)?(?= @@))");
  const std::string_view hunk = diff.substr(diff.rfind("\n@@ ") + 1);
  const auto stated = [hunk](const Regex& pattern) {
    return static_cast<std::ptrdiff_t>(parse_unsigned(trim(pattern.find(hunk).value_or(""), ",")).value_or(1));
  };
  std::ptrdiff_t growth = 0;
  for (const ChangedBlock& block : changed_blocks(hunk)) growth += std::ssize(block.added) - std::ssize(block.removed);
  return growth != stated(right_count) - stated(count);
}

void infer(Difference& node, const Difference& parent, bool is_last) {
  if (node.role == Difference::Role::file) node.format = format_of(node);
  if (!node.diff.empty()) {
    infer_lines(node, parent);
    excuse_debug_files(node);
    excuse_checksums(node);
    // The last diff may lack the lines that would match the others.
    const bool is_cut = is_last && node.children.empty() && lacks_lines(node.diff);
    if (is_cut || node.diff.find(" lines removed ]\n") != std::string::npos) node.is_hint = true;
  }
  for (const std::string& comment : node.comments) {
    if (comment.starts_with("Timeout exceeded") || comment.starts_with("Reached max container"))
      node.gaps.push_back({Gap::Reason::limit, comment});
  }
  for (Difference& child : node.children) {
    child.role = is_view(child, node) ? Difference::Role::view : Difference::Role::file;
    infer(child, node, is_last && &child == &node.children.back());
  }
}

}  // namespace

void infer_changes(Difference& root) {
  if (root.empty()) return;
  root.role = Difference::Role::file;
  root.gaps.push_back({Gap::Reason::partial, "A stored report does not show everything that differs."});
  infer(root, root, true);
}

}  // namespace diffcause
