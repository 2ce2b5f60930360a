#include "compare/debug/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "compare/failures.h"
#include "compare/fields.h"
#include "compare/pair_by_name.h"
#include "diff/line_diff.h"
#include "formats/dwarf/unit_text.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

using dwarf::BuildDirectory;
using dwarf::Unit;

constexpr std::size_t most_units = 50;
constexpr std::size_t most_lines = 200;
constexpr std::size_t most_context = 3;

/// Pairs by each key in turn what the earlier keys have left over. The result is in the order of the left side.
template <typename Item>
std::vector<Sides<const Item*>> pair_by_keys(const std::vector<Item>& left, const std::vector<Item>& right,
                                             const std::vector<std::function<std::string(const Item&, bool)>>& keys) {
  struct Keyed {
    std::string key;
    std::size_t index;
  };
  std::vector<Sides<const Item*>> pairs;
  pairs.reserve(left.size());
  for (const Item& item : left) pairs.push_back({&item, nullptr});
  std::vector<bool> taken(right.size());
  for (const auto& key_of : keys) {
    Sides<std::vector<Keyed>> free;
    for (std::size_t i = 0; i < left.size(); ++i) {
      if (pairs[i].right == nullptr) free.left.push_back({key_of(left[i], true), i});
    }
    for (std::size_t i = 0; i < right.size(); ++i) {
      if (!taken[i]) free.right.push_back({key_of(right[i], false), i});
    }
    for (const auto [a, b] : pair_by_name(free.left, free.right, &Keyed::key)) {
      if (a == nullptr || b == nullptr) continue;
      pairs[a->index].right = &right[b->index];
      taken[b->index] = true;
    }
  }
  for (std::size_t i = 0; i < right.size(); ++i) {
    if (!taken[i]) pairs.push_back({nullptr, &right[i]});
  }
  return pairs;
}

std::string short_name(const Unit& unit) { return BuildDirectory{unit.directory}.relative(unit.name); }

std::string_view directory_of(std::string_view path) { return path.substr(0, path.size() - base_name(path).size()); }

/// The roots are the two directories without the last components that they share.
Sides<BuildDirectory> build_directories(std::string_view left, std::string_view right) {
  if (left == right) return {{left}, {right}};
  Sides<BuildDirectory> builds{{left, left}, {right, right}};
  auto& [a, b] = builds;
  while (base_name(a.root) == base_name(b.root) && directory_of(a.root).size() > 1 && directory_of(b.root).size() > 1) {
    a.root.remove_suffix(base_name(a.root).size() + 1);
    b.root.remove_suffix(base_name(b.root).size() + 1);
  }
  return builds;
}

std::string without_root(std::string text, std::string_view root) {
  if (!root.starts_with('/')) return text;
  for (std::size_t at = 0; (at = text.find(root, at)) != std::string::npos;) text.erase(at, root.size());
  return text;
}

/// Keeps the first lines of a diff, and mends the header of the hunk that is cut.
void shorten(Difference& node) {
  const std::vector<std::string_view> lines = split_lines(node.diff.view());
  if (lines.size() <= most_lines) return;
  std::size_t header = most_lines - 1;
  while (!lines[header].starts_with("@@")) --header;
  std::string diff;
  for (std::size_t i = 0; i < header; ++i) diff += lines[i];
  std::string body;
  Sides<std::size_t> count{};
  for (std::size_t i = header + 1; i < most_lines; ++i) {
    body += lines[i];
    count.left += lines[i].starts_with('+') ? 0 : 1;
    count.right += lines[i].starts_with('-') ? 0 : 1;
  }
  const std::vector<std::string_view> words = split(lines[header], ' ');
  const auto start = [&](std::size_t i) { return words[i].substr(0, words[i].find(',')); };
  if (!body.empty()) diff += fmt::format("@@ {},{} {},{} @@\n{}", start(1), count.left, start(2), count.right, body);
  node.comments.push_back(fmt::format("{} more lines are left out.", lines.size() - most_lines));
  node.diff = std::move(diff);
}

class UnitComparison {
 public:
  UnitComparison(dwarf::Session& left, dwarf::Session& right, const Scope& scope)
      : left_(left), right_(right), scope_(scope) {}

  void run(Difference& node) {
    const Sides<std::vector<Unit>> units{left_.units(), right_.units()};
    const auto pairs = pair_by_keys<Unit>(units.left, units.right,
                                          {[](const Unit& unit, bool) { return unit.directory + '\0' + unit.name; },
                                           [](const Unit& unit, bool) { return short_name(unit); },
                                           [](const Unit& unit, bool) { return std::string(base_name(unit.name)); },
                                           [](const Unit& unit, bool) { return unit.producer; }});
    for (const auto [left, right] : pairs) {
      if (left != nullptr && right != nullptr) {
        compare_pair(*left, *right);
      } else if (const Unit& unit = left != nullptr ? *left : *right; !unit.name.empty()) {
        Change& change = names_.emplace_back(Change{Kind::text, "", "unit"});
        (left != nullptr ? change.left : change.right) = short_name(unit);
      }
    }
    for (Change& name : names_) name.sites.left.reading = name.sites.right.reading = used_as(Use::debug);
    // What explains the rest comes first.
    facts_.insert(facts_.end(), names_.begin(), names_.end());
    node.diff = changes_diff(facts_);
    node.changes = std::move(facts_);
    node.children = std::move(children_);
    if (left_out_ > 0) node.comments.push_back(fmt::format("{} more units differ, and are left out.", left_out_));
  }

 private:
  void add_once(Kind kind, const char* name, std::string_view left, std::string_view right) {
    if (left != right && seen_.emplace(kind, left, right).second)
      (kind == Kind::text ? names_ : facts_).push_back({kind, "", name, std::string(left), std::string(right)});
  }

  void compare_pair(const Unit& left, const Unit& right) {
    scope_.options.deadline.check();
    const Sides<BuildDirectory> builds = build_directories(left.directory, right.directory);
    const Sides<dwarf::Producer> producers{dwarf::split_producer(left.producer), dwarf::split_producer(right.producer)};
    const bool same_compiler = producers.left.compiler == producers.right.compiler;
    const bool same_options = without_root(producers.left.options, builds.left.root) ==
                              without_root(producers.right.options, builds.right.root);
    // A string is empty on one side if dwz has moved it to a file that is not at hand.
    if (!left.producer.empty() && !right.producer.empty()) {
      add_once(Kind::toolchain, "compiler", producers.left.compiler, producers.right.compiler);
      // Another compiler records other defaults.
      const Kind kind = same_compiler ? Kind::build_flags : Kind::toolchain;
      if (!same_options) add_once(kind, "options", producers.left.options, producers.right.options);
    }
    if (!left.directory.empty() && !right.directory.empty())
      add_once(Kind::build_path, "build directory", left.directory, right.directory);
    if (!left.name.empty() && !right.name.empty() &&
        builds.left.relative(left.name) != builds.right.relative(right.name))
      add_once(Kind::text, "unit", left.name, right.name);

    const auto title = [](const Unit& unit) {
      return unit.name.empty() ? "unit without a name" : "unit " + short_name(unit);
    };
    Difference node{.left_title = title(left), .right_title = title(right), .is_echo = true};
    Sides<dwarf::UnitText> texts;
    Sides<std::string> damage;
    const auto render = [](dwarf::Session& session, const Unit& unit, const BuildDirectory& build,
                           std::string& problem) {
      try {
        return dwarf::unit_text(session, unit, build);
      } catch (const BadInput& error) {
        problem = error.what();
        return dwarf::UnitText();
      }
    };
    run_both([&] { texts.left = render(left_, left, builds.left, damage.left); },
             [&] { texts.right = render(right_, right, builds.right, damage.right); });
    const bool damaged = note_damage(damage, node);
    if (!damaged && texts.left.text == texts.right.text) return;
    // Each compiler has headers of its own, and options choose among headers. Go's files are in its function table.
    const bool is_go = left.producer.starts_with("Go cmd/compile");
    if (!damaged && same_compiler && same_options && !is_go) compare_files(texts.left.files, texts.right.files, builds);
    if (children_.size() >= most_units && !scope_.options.force_details) {
      ++left_out_;
      if (!damaged || std::exchange(damage_left_out_, true)) return;
    }
    if (!damaged) {
      node.diff = unified_diff(texts.left.text, texts.right.text, std::min(scope_.options.context_lines, most_context),
                               scope_.options.deadline);
      if (!scope_.options.force_details) shorten(node);
    }
    children_.push_back(std::move(node));
  }

  /// A file that only one side uses is a matter of the unit's own diff; one that has moved may tell of a cause.
  void compare_files(const std::vector<std::string>& left, const std::vector<std::string>& right,
                     const Sides<BuildDirectory>& builds) {
    const auto relative = [&](const std::string& path, bool is_left) {
      return (is_left ? builds.left : builds.right).relative(path);
    };
    const auto last_part = [](const std::string& path, bool) { return std::string(base_name(path)); };
    for (const auto [a, b] : pair_by_keys<std::string>(left, right, {relative, last_part})) {
      if (a != nullptr && b != nullptr && relative(*a, true) != relative(*b, false))
        add_once(Kind::text, "source directory", directory_of(*a), directory_of(*b));
    }
  }

  dwarf::Session& left_;
  dwarf::Session& right_;
  const Scope& scope_;
  std::vector<Change> facts_;
  std::vector<Change> names_;
  std::set<std::tuple<Kind, std::string, std::string>> seen_;
  std::vector<Difference> children_;
  std::size_t left_out_ = 0;
  bool damage_left_out_ = false;
};

}  // namespace

void compare_units(dwarf::Session& left, dwarf::Session& right, const Scope& scope, Difference& node) {
  UnitComparison(left, right, scope).run(node);
}

}  // namespace diffcause
