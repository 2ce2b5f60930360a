#include "compare/descriptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "compare/code/programs.h"
#include "compare/debug/debug_info.h"
#include "compare/failures.h"
#include "compare/filters.h"
#include "compare/members.h"
#include "compare/other_bytes.h"
#include "compare/views.h"
#include "diff/line_diff.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

constexpr std::size_t most_damage_notes = 10;

template <typename T>
void append(std::vector<T>& to, std::vector<T> items) {
  if (to.empty()) {
    to = std::move(items);
  } else {
    to.insert(to.end(), std::move_iterator(items.begin()), std::move_iterator(items.end()));
  }
}

void add_once(std::vector<std::string>& comments, std::string comment) {
  if (std::ranges::find(comments, comment) == comments.end()) comments.push_back(std::move(comment));
}

void add_child(Difference& node, Difference child) {
  if (!child.empty()) node.children.push_back(std::move(child));
}

bool is_container(const Described& side) {
  return side.format != nullptr && side.format->shape != Format::Shape::single;
}

/// Then libmagic would give the type of that payload, as for a kernel module with its signature appended.
bool starts_with_payload(const Described& side) {
  const std::vector<Member>& members = side.description.members;
  return side.format->shape == Format::Shape::wrapper && !members.empty() && !members.front().open &&
         side.file->bytes.offset_of(members.front().bytes) == 0U;
}

Difference compare_file_types(const File& left, const File& right, const Scope& scope) {
  const auto file_type = [&scope](const File& file) {
    const std::string type = scope.workspace.libmagic().description(file.bytes.view());
    return type.substr(0, type.find(", original size modulo")) + "\n";
  };
  const std::string title = "filetype from file(1)";
  return {.left_title = title,
          .right_title = title,
          .diff = unified_diff(file_type(left), file_type(right), scope.options.context_lines),
          .is_echo = true};
}

/// Moves what an untitled view found onto the file's own node.
void merge_into(Difference& node, Difference view) {
  node.diff.append(std::move(view.diff));
  node.rows = view.rows;
  node.is_echo = view.is_echo;
  append(node.comments, std::move(view.comments));
  append(node.changes, std::move(view.changes));
  append(node.gaps, std::move(view.gaps));
}

void add_views(std::vector<ViewResult>& views, MemberResults& members, Difference& node) {
  for (ViewResult& view : views) {
    // A listing that was not read to its end would show members as missing that are not.
    if (view.only_alone || (view.lists_members && !members.read_to_end)) continue;
    if (view.lists_members && !view.node.empty()) append(view.node.changes, std::exchange(members.changes.shown, {}));
    if (view.node.diff.empty() && (view.partial || view.node.is_echo)) {
      // A view that could not be made has only a comment. It is no sign of a difference, so the bytes still get shown.
      for (std::string& comment : view.node.comments) add_once(node.comments, std::move(comment));
      for (Gap& gap : view.node.gaps) {
        if (view.partial && std::ranges::count(node.gaps, gap) == 0) node.gaps.push_back(std::move(gap));
      }
    } else if (view.node.left_title.empty()) {
      merge_into(node, std::move(view.node));
    } else {
      add_child(node, std::move(view.node));
    }
    add_child(node, std::move(view.further));
  }
  append(members.changes.unshown, std::move(members.changes.shown));
}

}  // namespace

void claim_members(Description& description) {
  for (const Member& member : description.members) {
    append(description.claimed, member.header);
    if (!member.open) description.claimed.push_back(member.bytes);
  }
}

std::vector<Leftover> leftovers_of(const Described& side) {
  Description& description = side.description;
  if (side.format == nullptr || side.format->describe_stream != nullptr) return description.leftovers;
  for (const View& view : description.views) append(description.claimed, view.covers);
  std::vector<Leftover> leftovers = description.leftovers;
  append(leftovers, unclaimed(side.file->bytes, description.claimed));
  return leftovers;
}

void note_damage(const Description& left, const Description& right, Difference& node) {
  const std::size_t count = std::max(left.damage.size(), right.damage.size());
  for (std::size_t i = 0; i < std::min(count, most_damage_notes); ++i) {
    note_damage({i < left.damage.size() ? left.damage[i] : "", i < right.damage.size() ? right.damage[i] : ""}, node);
  }
  if (count > most_damage_notes)
    node.note_gap(Gap::Reason::damage, fmt::format("Damaged in {} more places.", count - most_damage_notes));
}

bool compare_descriptions(const Described& left, const Described& right, const RecordedDigests& digests,
                          const Scope& scope, Difference& node) {
  Scope inside = scope;
  inside.ancestors.left.push_back(left.self);
  inside.ancestors.right.push_back(right.self);
  const bool have_file_types =
      is_container(left) && is_container(right) && !(starts_with_payload(left) && starts_with_payload(right));
  claim_members(left.description);
  claim_members(right.description);
  Difference types;
  TaskGroup aside;
  if (have_file_types && scope.options.is_reported)
    aside.run([&] { types = compare_file_types(*left.file, *right.file, scope); });
  MemberResults members = compare_members(left.description, right.description, digests, inside, node);
  aside.wait();
  for (Description* description : {&left.description, &right.description}) {
    if (description->conclude) description->conclude(*description);
  }

  add_child(node, compare_debug_info(left, right, scope));
  std::vector<Difference> code = compare_programs(left, right, scope, node);
  std::vector<ViewResult> views = compare_views(left.description.views, right.description.views, scope);
  add_views(views, members, node);
  for (Difference& child : code) add_child(node, std::move(child));
  const bool is_wrapper = left.format != nullptr && left.format->shape == Format::Shape::wrapper;
  add_child(node, changes_node(is_wrapper ? "compression" : "member headers", std::move(members.changes.unshown)));
  const auto members_start = std::ssize(node.children);
  append(node.children, std::move(members.nodes));
  append(node.digests, std::move(members.digests));

  if (std::ranges::any_of(views, &ViewResult::partial)) {
    node.gaps.push_back({Gap::Reason::partial, "Its views show only a part of it."});
  } else {
    add_child(node, compare_leftovers(leftovers_of(left), leftovers_of(right), scope));
  }
  if (node.diff.empty() && node.children.empty()) {
    for (ViewResult& view : views) {
      if (view.only_alone) add_child(node, std::move(view.node));
    }
  }

  const bool differs = !node.diff.empty() || !node.children.empty() || !members.read_to_end || members.any_filtered;
  if (members.any_filtered) node.gaps.push_back(filtered_gap());
  if (differs && !types.empty()) node.children.insert(node.children.begin() + members_start, std::move(types));
  for (const Description* description : {&left.description, &right.description}) {
    for (const std::string& comment : description->comments) {
      if (differs && !node.empty()) add_once(node.comments, comment);
    }
  }
  note_damage(left.description, right.description, node);
  return differs;
}

}  // namespace diffcause
