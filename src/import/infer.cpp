// A stored report has lost the kinds of its values, so they are told from its titles. It never shows that nothing else
// differs, and so never gives the verdict noise-only; the aim is to name causes without calling a symptom a real
// change.

#include <algorithm>
#include <array>
#include <set>

#include "diff/hunks.h"
#include "import/java.h"
#include "import/lines.h"
#include "import/load.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

/// A node, with what surrounds it.
struct Spot {
  Difference& node;
  const Difference& parent;
  const Difference& file;  ///< the node itself, or the one that it is a view of
  bool is_last = false;    ///< the report ends with it
};

bool is_view(const Difference& node, const Difference& parent) {
  // Older releases name a temporary file or /dev/stdin where later ones have {}.
  static const Regex titles(
      R"(\{\}|^(file list|filetype from .*|encoding|line order|header|metadata|Pretty-printed|Python bytecode|other bytes|member headers|layout|)"
      R"(functions|compression( header)?|end of archive|xz --list|zip(info|note|details)( .*)?|(javap|procyon|readelf|objdump|strings) -.*|objdump|)"
      R"(Files|Checksums-\w+|Image \w+|sng|(strings|data|sizes) in \S+)$)");
  // The pretty form of such a file has the name of one side, or of both, for its title.
  static const Regex holds_no_files(R"(\.(?:xml|pom|xs[dl]|xjb|wsdl|svg|json|module|pdf)$)");
  const bool is_namesake =
      base_name(node.left_title) == base_name(parent.left_title) || holds_no_files.found_in(parent.left_title);
  return titles.found_in(node.left_title) || (is_namesake && node.children.empty()) || parent.format == "elf" ||
         parent.role != Difference::Role::file;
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
  static const auto by_name = std::to_array<Sign>({{Regex(R"(\.gz$)"), "gzip"},
                                                   {Regex(R"(\.(?:zip|[jwe]ar|whl|apk)$)"), "zip"},
                                                   {Regex(R"(\.class$)"), "java-class"},
                                                   {Regex(R"((?:^|/)META-INF/MANIFEST\.MF$)"), "manifest"},
                                                   {Regex(R"(\.(?:xml|pom|xs[dl]|xjb|wsdl|svg)$)"), "xml"},
                                                   {Regex(R"(\.(?:json|module)$)"), "json"}});
  for (const Sign& sign : by_child) {
    const auto shows = [&](const Difference& child) {
      return sign.title.found_in(child.left_title) && !node.left_title.starts_with(child.left_title);
    };
    if (std::ranges::any_of(node.children, shows)) return std::string(sign.format);
  }
  const auto* named =
      std::ranges::find_if(by_name, [&node](const Sign& sign) { return sign.title.found_in(node.left_title); });
  return named != by_name.end() ? std::string(named->format) : "";
}

void use_changes(Difference& node, std::vector<Change> changes) {
  node.changes = std::move(changes);
  node.is_echo = true;
}

void treat_as_hint(Difference& node) {
  use_changes(node, text_changes(excerpt_of(node, false), ""));
  // Lines that look alike tell nothing here.
  std::erase_if(node.changes, [](const Change& change) { return change.kind != Kind::text; });
  node.is_hint = true;
}

/// For each pair of changed lines: a change of `kind` with what `value` finds in them.
std::vector<Change> picked_values(const Difference& node, Kind kind, const Regex& value) {
  std::vector<Change> changes;
  for (const ChangedBlock& block : changed_blocks(node.diff.view())) {
    for (std::size_t i = 0; i < std::max(block.removed.size(), block.added.size()); ++i) {
      const auto in = [&](const std::vector<std::string_view>& lines) {
        return std::optional<std::string>(i < lines.size() ? value.find(lines[i]) : std::nullopt);
      };
      if (Change change{kind, "", "", in(block.removed), in(block.added)}; change.left != change.right)
        changes.push_back(std::move(change));
    }
  }
  return changes;
}

void pick_values(Difference& node, Kind kind, const Regex& value) {
  node.changes = picked_values(node, kind, value);
  if (node.changes.empty()) treat_as_hint(node);
}

/// The name from which the language of a file follows.
std::string path_of(const Difference& file) {
  return file.format == "json" && !file.left_title.ends_with(".json") ? file.left_title + ".json" : file.left_title;
}

void infer_text(const Spot& spot, const Excerpt& excerpt) {
  Difference& node = spot.node;
  if (node.role == Difference::Role::file && node.format.empty()) node.format = "text";
  const bool has_same_lines = has_comment(node, "ordering differences only");
  // The keys of JSON are sorted for the comparison, and shown as they are only if nothing else differs.
  if (has_same_lines && node.left_title == "Pretty-printed")
    return use_changes(node, {{Kind::content_order, "", "order of keys"}});
  // If the sides are equally long, each line that lacks a partner has lost it to a cut.
  const bool pairs_only = excerpt.is_cut && excerpt.growth == 0 && !has_same_lines;
  const Excerpt kept = pairs_only ? excerpt_of(node, spot.is_last, true) : excerpt;
  const bool differs = std::ranges::any_of(kept.hunks, [](const auto& hunk) { return hunk.left != hunk.right; });
  if (!differs && (excerpt.is_cut || changed_blocks(node.diff.view()).empty() ||
                   node.diff.view().find("[ Too much input") != std::string::npos))
    return use_changes(node, {});
  // Without a change of its own, the line end that one side lacks would go unseen.
  if (!differs && node.diff.view().find("\n\\") != std::string::npos) return use_changes(node, {Change()});
  use_changes(node, text_changes(kept, path_of(spot.file), has_same_lines));
}

/// diffoscope shows the bytes of a file if it could find no other difference, or could not parse it.
bool infer_from_fallback(const Spot& spot, const Excerpt& excerpt) {
  Difference& node = spot.node;
  if (const std::optional<Excerpt> text = text_in_rows(excerpt)) {
    use_changes(node, text_changes(*text, path_of(spot.file)));
    if (!has_comment(node, "format-specific differences") || node.changes.empty() ||
        node.changes.front().kind != Kind::text)
      return true;
  }
  if (!has_comment(node, "format-specific differences") && !has_comment(node, "archive contents identical"))
    return false;
  use_changes(node, {{.kind = Kind::serialization,
                      .objection = doubt("diffoscope found equal contents, but does not read every byte")}});
  return true;
}

void infer_hex_dump(const Spot& spot, const Excerpt& excerpt) {
  Difference& node = spot.node;
  const std::string& title = node.left_title;
  node.rows = title.starts_with("readelf") || title.starts_with("data in") ? Difference::Rows::readelf_hex
                                                                           : Difference::Rows::xxd;
  if (node.role == Difference::Role::file && infer_from_fallback(spot, excerpt)) return;
  static const Regex plain_data(R"(=\.(ro)?data[ .](?!rel)|=\.interp )");
  use_changes(node, hex_changes(node.diff.view()));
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

void infer_listing(const Spot& spot, const Excerpt& excerpt) {
  Difference& node = spot.node;
  use_changes(node, listing_changes(node.diff.view(), excerpt));
  const auto is_about_archive = [](const Difference& view) {
    return view.left_title.starts_with("zip") && view.children.empty();
  };
  if (node.changes.empty() && std::ranges::all_of(spot.parent.children, is_about_archive))
    node.changes = total_changes(node.diff.view());
}

void infer_lines(const Spot& spot, const Excerpt& excerpt) {
  static const Regex listing(R"(^(?:file list$|zipinfo(?! -v)))");
  static const Regex zip_details(R"(^(?:zipinfo -v|zipdetails))");
  static const Regex zip_time(
      R"((?:file last modified on \(UT extra field modtime\):|(?:Mod|Access|Change|Creation)\w* Time) +\K.*)");
  static const Regex hex_row(R"((?m)^[-+](?:  0x[\da-f]{8,16} |[\da-f]{8,16}: )[\da-f]{2})");
  static const Regex build_id(R"(Build ID: \K[\da-f]+)");
  static const Regex gzip_time(R"(last modified: \K[^,\n]+)");
  static const Regex pyc_time(R"(^moddate: +\K.*)");
  static const Regex modified(R"(^Modify: \K.*)");
  static const Regex compiler(R"(\]  \K.*)");
  Difference& node = spot.node;
  const std::string& title = node.left_title;
  if (listing.found_in(title) || (title == "(untitled)" && is_listing(node.diff.view())))
    return infer_listing(spot, excerpt);
  // The other lines of these follow from the members.
  if (zip_details.found_in(title)) return use_changes(node, picked_values(node, Kind::member_time, zip_time));
  if (title == "filetype from file(1)" && spot.file.format == "zip") return use_changes(node, {});
  if (title.starts_with("objdump ") || spot.parent.left_title == "functions")
    return use_changes(node, instruction_changes(node.diff.view()));
  if (hex_row.found_in(node.diff.view())) return infer_hex_dump(spot, excerpt);
  if (title.starts_with("javap")) return use_changes(node, javap_changes(excerpt));
  if (title.starts_with("procyon")) return use_changes(node, procyon_changes(node, excerpt));
  if (node.format == "manifest") return use_changes(node, manifest_changes(excerpt));
  if (title.find("--notes") != std::string::npos) return pick_values(node, Kind::build_id, build_id);
  if (title.find("=.comment") != std::string::npos) return pick_values(node, Kind::toolchain, compiler);
  if (title == "filetype from file(1)") return pick_values(node, Kind::build_time, gzip_time);
  if (title == "Python bytecode") return pick_values(node, Kind::build_time, pyc_time);
  if (title == "stat {}") return pick_values(node, Kind::member_time, modified);
  if (title == "line order") {
    use_changes(node, {{Kind::content_order}});
  } else if (title == "encoding") {
    use_changes(node, {{Kind::encoding}});
  } else if (node.role == Difference::Role::file || title == "Pretty-printed" || spot.file.format == "xml" ||
             spot.file.format == "json" || (title == spot.parent.left_title && !title.ends_with(".pdf"))) {
    infer_text(spot, excerpt);
  } else {
    treat_as_hint(node);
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
  static const Regex names(R"((?:^|/)(?:md5sums|RECORD|control|[\w-]+\.SF)$)");
  static const Regex derived(
      R"(^(?:[\da-f]{32}  |.*,sha\d+=[\w-]+,\d+\s*$|(?:[\w-]+-Digest[\w-]*|Name|Installed-Size|Build-Ids): | [A-Za-z\d+/]*=+\s*$|\s*$))");
  if (!names.found_in(node.left_title)) return;
  std::erase_if(node.changes, [](const Change& change) {
    return derived.found_in(change.left.value_or("")) && derived.found_in(change.right.value_or(""));
  });
}

using Names = std::set<std::string, std::less<>>;

bool lists_artefacts(const Difference& file) {
  static const Regex names(
      R"((?:\.module|[-./](?:cyclonedx|cdx|s?bom|spdx)\.(?:json|xml|rdf\.xml)|\.(?:md5|sha1|sha256|sha512))$)");
  return names.found_in(file.left_title);
}

/// The names, without their versions, of the artefacts that have a report in the same file.
Names siblings_in(const Difference& root) {
  static const Regex name(R"(^.+?(?=-\d|\.\w+$))");
  Names names;
  if (root.format != "directory") return names;
  for (const Difference& report : root.children) {
    if (!lists_artefacts(report)) names.emplace(name.find(base_name(report.left_title)).value_or(""));
  }
  return names;
}

/// An SBOM, Gradle's module metadata and a checksum file hold digests of other artefacts. Those of one that differs too
/// cannot be checked without it, but are no further cause.
void excuse_digests_of_siblings(Difference& node, const Difference& file, const Excerpt& excerpt,
                                const Names& siblings) {
  static const Regex word(R"([A-Za-z](?:[\w.]|-(?!\d))*)");
  static const Regex digest(R"((?<![\w-])[\da-f]{32,128}(?![\w-])|"size" ?: \d)");
  if (siblings.empty() || !lists_artefacts(file)) return;
  const auto names_sibling = [&siblings](std::string_view text) {
    return std::ranges::any_of(all_matches(word, text),
                               [&siblings](std::string_view name) { return siblings.contains(name); });
  };
  // An SBOM also tells of dependencies. The other files are about their own artefact.
  const bool is_sbom = file.left_title.ends_with(".json") || file.left_title.ends_with(".xml");
  if (!is_sbom && !names_sibling(base_name(file.left_title))) return;
  std::set<std::string_view> excused;
  for (const auto& hunk : excerpt.hunks) {
    if (is_sbom && !names_sibling(hunk.left)) continue;
    for (const std::string_view line : split_lines(hunk.left)) excused.insert(trim(line));
  }
  for (Change& change : node.changes) {
    if (change.left && change.right && digest.found_in(*change.left) && digest.found_in(*change.right) &&
        excused.contains(trim(*change.left)))
      change.kind = Kind::digest;
  }
}

void infer(const Spot& spot, const Names& siblings) {
  Difference& node = spot.node;
  if (node.role == Difference::Role::file && node.format.empty()) node.format = format_of(node);
  if (!node.diff.empty()) {
    const Excerpt excerpt = excerpt_of(node, spot.is_last && node.children.empty());
    infer_lines(spot, excerpt);
    excuse_debug_files(node);
    excuse_checksums(node);
    excuse_digests_of_siblings(node, spot.file, excerpt, siblings);
    // What a limit left out may hold the lines that would match the others. A listing has ways to tell.
    if (excerpt.is_truncated && !is_listing(node.diff.view())) node.is_hint = true;
  }
  for (const std::string& comment : node.comments) {
    if (comment.starts_with("Timeout exceeded") || comment.starts_with("Reached max container"))
      node.gaps.push_back({Gap::Reason::limit, comment});
  }
  for (Difference& child : node.children) {
    const bool is_file = node.format == "directory" || !is_view(child, node);
    child.role = is_file ? Difference::Role::file : Difference::Role::view;
    infer({child, node, is_file ? child : spot.file, spot.is_last && &child == &node.children.back()}, siblings);
  }
}

}  // namespace

void infer_changes(Difference& root) {
  if (root.empty()) return;
  root.role = Difference::Role::file;
  const Gap partial{Gap::Reason::partial, "A stored report does not show everything that differs."};
  root.gaps.insert(root.gaps.begin(), partial);
  infer({root, root, root, true}, siblings_in(root));
}

}  // namespace diffcause
