// Decides how two members are to be compared: not at all, by type, by their formats' descriptions, or as bytes.

#include "compare/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "compare/content.h"
#include "compare/debug/build_ids.h"
#include "compare/descriptions.h"
#include "compare/dumps.h"
#include "compare/failures.h"
#include "compare/filters.h"
#include "compare/illustrate.h"
#include "compare/known_programs.h"
#include "compare/makers.h"
#include "compare/observer.h"
#include "compare/portraits.h"
#include "compare/trees.h"
#include "compare/unpacking/tree.h"
#include "compare/unpacking/tree_census.h"
#include "compare/views.h"
#include "diff/line_diff.h"
#include "formats/compressed/formats.h"
#include "formats/filesystem/attributes.h"
#include "formats/language/language.h"
#include "formats/text/text.h"
#include "io/tasks.h"
#include "io/xz_blocks.h"

namespace diffcause {
namespace {

using Type = Member::Type;
using Verdict = FileResult::Verdict;

/// Each level takes room on the stack, here and in all that walks the result.
constexpr std::ptrdiff_t deepest_folder = 256;

bool has_file_content(const Member& member) { return member.type == Type::file || member.type == Type::payload; }

std::string type_name(const Member& member) {
  switch (member.type) {
    case Type::directory: return "directory";
    case Type::symlink: return "symlink";
    case Type::hard_link: return "hard link";
    case Type::device: return "device";
    case Type::pipe: return "socket/FIFO";
    default: return "file";
  }
}

/// Links, devices and pipes, and any two members of unlike types.
void compare_special(const Member& left, const Member& right, const Scope& scope, Difference& node) {
  const bool same_type = left.type == right.type;
  const auto lines = [&](const Member& member) {
    std::string text = same_type ? "" : fmt::format("type: {}\n", type_name(member));
    if (!has_file_content(member)) return text.append(member.bytes.view());
    Content content(member, {}, scope.workspace);
    content.load();
    return fmt::format("{}content: {}\n", text, fingerprint(content.file().bytes));
  };
  const Sides<std::string> texts{lines(left), lines(right)};
  node.diff = unified_diff(texts.left, texts.right, scope.options.context_lines);
  if (node.diff.empty()) return;
  // The target of a link chooses a file, as the name of a library does.
  const Site site{.reading = used_as(Use::loaded, "", "it is the target of a link")};
  const Kind kind = same_type && left.type == Type::symlink ? Kind::text : Kind::content;
  node.changes.push_back({.kind = kind, .left = texts.left, .right = texts.right, .sites = {site, site}});
  if (same_type) node.comments.push_back(type_name(left));
}

void compare_described(const Member& left, const Member& right, const Scope& scope, Difference& node) {
  Sides<Description> sides;
  if (left.describe) left.describe(sides.left);
  if (right.describe) right.describe(sides.right);
  flatten_build_id_directory(left, sides.left);
  flatten_build_id_directory(right, sides.right);
  const std::string_view format = left.type == Type::directory ? "directory" : "part";
  node.format = format;
  compare_descriptions({.description = sides.left, .self = {format, left.name}},
                       {.description = sides.right, .self = {format, right.name}}, left.digests, scope, node);
}

bool is_wrapper(const Format* format) { return format != nullptr && format->shape == Format::Shape::wrapper; }

constexpr Format absent = {.id = "absent", .describe = [](const File&, Description&) {}};

/// The formats to describe the two sides by; none if they have too little in common.
Sides<const Format*> choose_formats(const Content& left, const Content& right, bool absent_is_empty) {
  const auto format_of = [absent_is_empty](const Content& side) {
    return absent_is_empty && side.file().bytes.empty() ? &absent : side.recognise();
  };
  const Format* a = format_of(left);
  const Format* b = format_of(right);
  if (a == b || are_unlike_containers(a, b) || (a == &absent && b != nullptr) || (b == &absent && a != nullptr))
    return {a, b};
  if (is_wrapper(a) || is_wrapper(b))
    return {is_wrapper(a) ? a : &uncompressed_format, is_wrapper(b) ? b : &uncompressed_format};
  if (a != nullptr && b != nullptr && a->shape == Format::Shape::archive && b->shape == a->shape) return {a, b};
  if (text_format.recognises(left.file()) && text_format.recognises(right.file())) return {&text_format, &text_format};
  return {};
}

bool is_unreadable(const Description& description) {
  return !description.damage.empty() && description.views.empty() && description.members.empty();
}

void compare_by_format(Content& left, Content& right, const RecordedDigests& digests, const Scope& scope,
                       Difference& node) {
  const Sides<const Format*> formats = choose_formats(left, right, scope.options.absent_is_empty);
  if (are_unlike_containers(formats.left, formats.right)) {
    if (!left.is_whole()) Content::load(left, right);
    const auto loaded = [&digests](const Content& side) {
      return Member{.name = side.file().name, .bytes = side.file().bytes, .digests = digests};
    };
    if (compare_trees(loaded(left), loaded(right), scope, node)) return;
  } else if (formats.left != nullptr) {
    node.format = formats.left->id;
    Sides<Description> sides;
    run_both([&] { left.describe(*formats.left, sides.left); }, [&] { right.describe(*formats.right, sides.right); });
    if (is_unreadable(sides.left) || is_unreadable(sides.right)) {
      note_damage(sides.left, sides.right, node);
    } else {
      node.makers = {makers_of(left.file(), *formats.left, sides.left),
                     makers_of(right.file(), *formats.right, sides.right)};
      const auto described = [](Description& description, const Content& content, const Format& format) {
        return Described{description, {format.id, content.file().name}, &content.file(), &format};
      };
      if (compare_descriptions(described(sides.left, left, *formats.left),
                               described(sides.right, right, *formats.right), digests, scope, node))
        return;
      if (!left.is_whole()) return;
      if (node.comments.empty())
        node.comments.push_back(
            fmt::format("Format-specific differences are supported for {} but no file-specific differences were "
                        "detected; falling back to a binary diff.",
                        formats.left->name));
    }
  }
  // Bytes that a format could not account for are never offered to the rules for strings.
  compare_dumps({left.file().bytes}, {right.file().bytes}, formats.left == nullptr ? Kind::text : Kind::content, scope,
                node);
}

/// Those that its container records. Also its length and SHA-256, since any text beside it may quote those, as the
/// RECORD of an installed Python package does.
std::vector<DigestAlgorithm> digests_to_compute(const Member& member, const Content& content, const Scope& scope) {
  constexpr std::size_t largest_unasked = 32 * mebibyte;
  std::vector<DigestAlgorithm> algorithms = member.digests.of_itself;
  if (member.type == Type::file && member.digests.may_be_quoted && !scope.ancestors.left.empty() &&
      content.is_whole() &&
      (content.file().bytes.size() <= largest_unasked ||
       inner_path(content.file()).find("-packages/") != std::string::npos))
    algorithms.insert(algorithms.end(), {DigestAlgorithm::length, DigestAlgorithm::sha256});
  // A gem lists the digests of its parts in one of them.
  if (!scope.ancestors.left.empty() && scope.ancestors.left.back().name.ends_with(".gem"))
    algorithms.push_back(DigestAlgorithm::sha512);
  std::ranges::sort(algorithms);
  algorithms.erase(std::ranges::unique(algorithms).begin(), algorithms.end());
  return algorithms;
}

/// What comes of an ELF file does not depend on its name, and for a large one that is worth remembering.
bool is_large_program(const Content& content) {
  return content.file().bytes.size() >= mebibyte && content.file().bytes.starts_with("\177ELF");
}

void compare_contents(const Member& left_member, const Member& right_member, const Scope& scope, FileResult& result) {
  const std::shared_ptr<SharedBlocks> shared = left_member.open_sharing && right_member.open_sharing
                                                   ? SharedBlocks::of(left_member.bytes, right_member.bytes)
                                                   : nullptr;
  Content left(left_member, scope.ancestors.left, scope.workspace, shared);
  Content right(right_member, scope.ancestors.right, scope.workspace, shared);
  Observer* const observer = scope.options.observer;
  const bool shows_contents = observer != nullptr && observer->wants_contents();
  const bool streams = !shows_contents && left.can_stream() && right.can_stream();
  if (!streams) Content::load(left, right);

  if (streams || left.file().bytes != right.file().bytes) {
    if (shows_contents) observer->differ(left.file(), right.file());
    const std::vector<DigestAlgorithm> algorithms = digests_to_compute(left_member, left, scope);
    if (!algorithms.empty())
      run_both([&] { left.start_digests(algorithms); }, [&] { right.start_digests(algorithms); });
    Sides<std::vector<std::string>> digests;
    if (!streams) digests = {left.finish_digests(), right.finish_digests()};
    const std::size_t sha256 = std::ranges::find(algorithms, DigestAlgorithm::sha256) - algorithms.begin();
    const auto compare = [&] { compare_by_format(left, right, left_member.digests, scope, result.node); };
    if (sha256 < digests.left.size() && scope.known_programs != nullptr && is_large_program(left) &&
        is_large_program(right)) {
      scope.known_programs->compare_once({digests.left[sha256], digests.right[sha256]}, result.node, compare);
    } else {
      compare();
    }
    if (scope.options.portrayed_texts && !streams && scope.options.portrayed_texts->found_in(left_member.name)) {
      const auto portrait = [&](const Content& side) {
        Portrait own = portray({.name = left_member.name, .bytes = side.file().bytes}, scope);
        own.name.clear();
        return own;
      };
      result.node.portraits.left.push_back(portrait(left));
      result.node.portraits.right.push_back(portrait(right));
    }
    if (scope.options.illustrate && !streams)
      illustrate(left.file().bytes, right.file().bytes, scope.options.deadline, result.node);
    if (streams) digests = {left.finish_digests(), right.finish_digests()};
    for (std::size_t i = 0; i < algorithms.size(); ++i) result.digests.push_back({digests.left[i], digests.right[i]});
  }
  note_damage({left.damage(), right.damage()}, result.node);
}

/// Without opening them, as is all that is allowed after the time-out.
bool is_known_different(const Member& left, const Member& right) {
  if (left.type != right.type || left.bytes != right.bytes) return true;
  std::error_code unknown;
  return left.type == Type::file && !left.path.empty() &&
         file_size(left.path, unknown) != file_size(right.path, unknown);
}

bool is_excluded(const Member& member, const Scope& scope) {
  const Filters& filters = scope.options.filters;
  return excludes_name(filters, member.name) || (!member.title.empty() && excludes_name(filters, member.title));
}

void compare_metadata(const Member& left, const Member& right, const Scope& scope, Difference& node) {
  const bool shows_all = scope.options.extended_attributes;
  const bool shows_privileges = !shows_all && (has_privileges(left.path) || has_privileges(right.path));
  const auto views_of = [&](const Member& member) {
    std::vector<View> views = member.metadata;
    if ((shows_all || shows_privileges) && (member.type == Type::file || member.type == Type::directory))
      std::ranges::move((shows_all ? attribute_views : privilege_views)(member.path), std::back_inserter(views));
    return views;
  };
  for (ViewResult& view : compare_views(views_of(left), views_of(right), scope)) {
    if (!view.node.empty()) node.children.push_back(std::move(view.node));
  }
  if (scope.tree_census != nullptr) scope.tree_census->count(left, right, scope, node);
}

void compare_members_of_any_type(const Member& left, const Member& right, const Scope& scope, FileResult& result) {
  if (is_known_equal(left, right)) return;
  const auto depth = std::ranges::count_if(scope.ancestors.left, [](const Ancestor& ancestor) {
    return ancestor.format != "directory" && ancestor.format != "part";
  });
  if (is_excluded(left, scope) || is_excluded(right, scope)) {
    // Its digests are still needed, to tell whether a list of them is right.
    result.node.gaps.push_back(filtered_gap());
    result.digests = digests_of_content(left, &MemberDigest::left, scope.workspace);
    std::ranges::move(digests_of_content(right, &MemberDigest::right, scope.workspace),
                      std::back_inserter(result.digests));
  } else if (!scope.ancestors.left.empty() && scope.options.deadline.passed()) {
    if (is_known_different(left, right)) scope.options.deadline.check();
    result.verdict = Verdict::skipped;
  } else if (has_file_content(left) && has_file_content(right)) {
    if (static_cast<std::size_t>(depth) >= scope.options.max_container_depth && depth > 0) {
      result.node.comments.emplace_back("Files differ");
      scope.workspace.refuse(fmt::format("Reached max container depth ({}); --max-container-depth sets it.", depth));
    }
    compare_contents(left, right, scope, result);
  } else if (std::ssize(scope.ancestors.left) - depth >= deepest_folder) {
    scope.workspace.refuse(fmt::format("Not compared further: it lies {} folders deep.", deepest_folder));
  } else if (are_compared_as_trees(left, right, scope) && compare_trees(left, right, scope, result.node)) {
    return;
  } else if (left.type == right.type && (left.describe || right.describe)) {
    compare_described(left, right, scope, result.node);
  } else {
    compare_special(left, right, scope, result.node);
  }
}

/// Counts the diffs of a file, and moves them out of memory if need be. Those of its members have had their turn.
void finish_diffs(Difference& node, Workspace& workspace) {
  workspace.count_diff(node.diff.size());
  if (std::optional<Bytes> stored = workspace.store_diff(node.diff.view())) node.diff.move_to(*std::move(stored));
  for (Difference& child : node.children) {
    if (child.role != Difference::Role::file) finish_diffs(child, workspace);
  }
}

}  // namespace

FileResult compare_files(const Member& left, const Member& right, const Scope& scope) {
  const auto title = [](const Member& member) { return member.title.empty() ? member.name : member.title; };
  FileResult result{.node = {.left_title = title(left),
                             .right_title = title(right),
                             .role = left.type == Type::part ? Difference::Role::part : Difference::Role::file}};
  const auto start = std::chrono::steady_clock::now();
  survive(result.node, [&] { compare_members_of_any_type(left, right, scope, result); });
  if (result.node.empty() && result.node.gaps.empty() && result.verdict != Verdict::skipped)
    result.verdict = Verdict::equal;

  // The mode and time of an archive say nothing of the directory that it is compared with.
  const bool are_alike = left.type == right.type || result.node.format.empty();
  if (scope.options.metadata == CompareOptions::Metadata::compared && are_alike && !left.metadata.empty() &&
      !right.metadata.empty() && !is_excluded(left, scope) && !is_excluded(right, scope)) {
    compare_metadata(left, right, scope, result.node);
  }
  if (left.type != Type::part) finish_diffs(result.node, scope.workspace);
  if (scope.options.observer != nullptr && left.type != Type::part)
    scope.options.observer->finished(left, result.node.format, std::chrono::steady_clock::now() - start);
  return result;
}

}  // namespace diffcause
