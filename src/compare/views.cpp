#include "compare/views.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "compare/dumps.h"
#include "compare/failures.h"
#include "compare/fields.h"
#include "compare/filters.h"
#include "compare/lines.h"
#include "compare/pair_by_name.h"
#include "diff/hunks.h"
#include "diff/line_diff.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

bool is_known_equal(const View& left, const View& right) {
  return !(left.covers.empty() && left.depends_on.empty()) && left.covers == right.covers &&
         left.depends_on == right.depends_on;
}

Bytes joined(const std::vector<Bytes>& parts, Workspace& workspace) {
  Collector whole(workspace);
  for (const Bytes& part : parts) whole.append(part);
  return whole.finish();
}

struct Rendering {
  std::string text;
  Fields fields;
  Dump dump;
  std::string damage;
};

Rendering render(const View& view) {
  Rendering rendering;
  try {
    if (view.dump) rendering.dump = view.dump();
    if (view.fields) rendering.fields = view.fields();
    rendering.text = view.text ? view.text() : fields_text(rendering.fields);
  } catch (const BadInput& error) {
    rendering.damage = error.what();
  }
  return rendering;
}

void note_order(Difference& node) {
  const std::vector<ChangedBlock> blocks = changed_blocks(node.diff.view());
  if (only_order_differs(blocks)) {
    node.comments.emplace_back("Ordering differences only");
  } else if (only_line_endings_differ(blocks)) {
    node.comments.emplace_back("Line-ending differences only");
  }
}

/// Nothing, if the text is within the limit.
std::optional<std::string> cut_off(const std::string& text, std::size_t most_lines) {
  if (most_lines == 0 || text.size() < most_lines || count_newlines(text) < most_lines) return std::nullopt;
  std::size_t end = 0;
  for (std::size_t line = 1; line < most_lines; ++line) end = text.find('\n', end) + 1;
  return fmt::format("{}[ Too much input for diff (SHA256: {}) ]\n", std::string_view(text).substr(0, end),
                     hex_digest(DigestAlgorithm::sha256, Bytes(text)));
}

/// The diff of no more than the first line in which two texts differ.
std::string first_line_diff(std::string_view left, std::string_view right) {
  const std::size_t start = left.substr(0, common_prefix_size(left, right)).rfind('\n') + 1;
  const auto line_of = [start](std::string_view text) {
    return text.substr(start, std::min(text.find('\n', start), text.size()) + 1 - start);
  };
  return unified_diff(line_of(left), line_of(right), 0);
}

void compare_text(const Sides<const View*>& views, const Sides<Rendering>& sides, Kind kind, const Scope& scope,
                  Difference& node) {
  const CompareOptions& options = scope.options;
  const auto& [left, right] = sides;
  const std::size_t most = options.max_input_lines;
  const Sides<std::optional<std::string>> cut{cut_off(left.text, most), cut_off(right.text, most)};
  if (cut.left || cut.right)
    node.gaps.push_back({Gap::Reason::limit, fmt::format("It has more lines than --max-diff-input-lines {}.", most)});
  if (node.is_echo && !options.is_reported) {
    node.diff = first_line_diff(left.text, right.text);
    return;
  }
  const bool needs_changes = node.changes.empty() && options.reads_lines && !node.is_echo;
  std::optional<LineDiff> diff;
  if (needs_changes || !(cut.left || cut.right))
    diff.emplace(left.text, right.text, options.context_lines, options.deadline);
  if (needs_changes) {
    node.changes = line_changes({{*views.left, left.text}, {*views.right, right.text}}, diff->blocks(), kind);
    node.is_echo = node.changes.empty();
  }

  if (cut.left || cut.right) {
    diff.emplace(cut.left ? *cut.left : left.text, cut.right ? *cut.right : right.text, options.context_lines,
                 options.deadline);
  }
  node.diff = diff->hunks();
  if (views.left->notes_order || views.right->notes_order) note_order(node);
}

void compare_lines(const View& view, const Sides<const View*>& views, const Sides<Rendering>& sides, const Scope& scope,
                   ViewResult& result) {
  Difference& node = result.node;
  const bool text_differs = sides.left.text != sides.right.text;
  FieldChanges changes;
  changes.add(sides.left.fields, sides.right.fields, text_differs);
  node.changes = std::move(changes.shown);
  if (view.text) {
    result.further = changes_node(view.title.empty() ? "further fields" : "further fields of " + view.title,
                                  std::move(changes.unshown));
  } else {
    std::ranges::move(changes.unshown, std::back_inserter(node.changes));
  }

  if (text_differs && !view.summary.empty()) {
    node.comments.push_back(view.summary);
    if (view.text && node.changes.empty())
      node.changes.push_back({.kind = view.kind, .left = sides.left.text, .right = sides.right.text});
  } else if (text_differs) {
    compare_text(views, sides, graver(views.left->kind, views.right->kind), scope, node);
  }
}

/// Asks a view about its side of each string that changed in its dump.
void add_readings(const View& view, const Dump& dump, std::optional<std::string> Change::* value,
                  Site Sides<Site>::* site, std::vector<Change>& changes) {
  auto strings = changes | std::views::filter([](const Change& change) { return change.kind == Kind::text; });
  std::vector<Range> ranges;
  for (const Change& change : strings) {
    const std::size_t begin = (change.sites.*site).position - dump.address;
    ranges.push_back({begin, begin + (change.*value)->size()});
  }
  std::vector<Reading> readings = view.readings(dump.bytes.view(), ranges);
  auto reading = readings.begin();
  for (Change& change : strings) (change.sites.*site).reading = std::move(*reading++);
}

void compare_view(const View& view, const View& left, const View& right, const Scope& scope, ViewResult& result) {
  Difference& node = result.node;
  Sides<Rendering> sides;
  run_both([&] { sides.left = render(left); }, [&] { sides.right = render(right); });

  const bool damaged = note_damage({sides.left.damage, sides.right.damage}, node);
  if (!damaged && view.dump) {
    if (!left.dump || !right.dump)
      sides.left.dump.style = sides.right.dump.style = (left.dump ? sides.left : sides.right).dump.style;
    compare_dumps(sides.left.dump, sides.right.dump, graver(left.kind, right.kind), scope, node);
    // A text beside a dump is for the reader, and the dump gives the changes.
    if (view.text) {
      node.diff = unified_diff(sides.left.text, sides.right.text, scope.options.context_lines, scope.options.deadline);
      node.rows = Difference::Rows::lines;
      node.comments.clear();
      if (node.diff.empty()) node.changes.clear();
    }
    add_readings(left, sides.left.dump, &Change::left, &Sides<Site>::left, node.changes);
    add_readings(right, sides.right.dump, &Change::right, &Sides<Site>::right, node.changes);
  } else if (!damaged) {
    compare_lines(view, {&left, &right}, sides, scope, result);
  }

  if ((damaged || (node.empty() && result.further.empty())) && left.covers != right.covers) {
    const Kind kind = damaged ? Kind::content : graver(left.raw_kind, right.raw_kind);
    if (!damaged) node.comments.emplace_back("Only the stored bytes differ, in a way that this view does not show.");
    compare_dumps({joined(left.covers, scope.workspace)}, {joined(right.covers, scope.workspace)}, kind, scope, node);
    node.is_echo = kind == Kind::echo;
    result.only_alone = kind == Kind::offset;
  }
  // They stay in memory until the end.
  node.changes.shrink_to_fit();
  for (std::vector<Change>* changes : {&node.changes, &result.further.changes}) {
    for (Change& change : *changes)
      change.objection = graver(change.objection, graver(left.objection, right.objection));
  }
}

}  // namespace

std::vector<ViewResult> compare_views(const std::vector<View>& left, const std::vector<View>& right,
                                      const Scope& scope) {
  auto pairs = pair_by_name(left, right, &View::title);
  std::erase_if(pairs,
                [](const auto& pair) { return pair.left && pair.right && is_known_equal(*pair.left, *pair.right); });

  std::vector<ViewResult> results(pairs.size());
  for_each_index(pairs.size(), [&](std::size_t i) {
    const auto [a, b] = pairs[i];
    const View& first = a != nullptr ? *a : *b;
    const View& second = b != nullptr ? *b : *a;
    results[i] = {.node = {.left_title = first.title,
                           .right_title = first.title,
                           .name = first.name,
                           .is_echo = graver(first.kind, second.kind) == Kind::echo},
                  .lists_members = first.lists_members,
                  .only_alone = first.only_alone && second.only_alone,
                  .partial = first.partial || second.partial};
    // A program that the user has excluded is not even started.
    if (first.partial && excludes_command(scope.options.filters, first.title)) return;
    const View nothing{.kind = first.kind};
    survive(results[i].node,
            [&] { compare_view(first, a != nullptr ? *a : nothing, b != nullptr ? *b : nothing, scope, results[i]); });
  });
  return results;
}

}  // namespace diffcause
