#include "compare/code/programs.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <iterator>

#include "compare/code/find_functions.h"
#include "compare/code/find_pointers.h"
#include "compare/code/function_diff.h"
#include "compare/code/guesses.h"
#include "compare/code/in_place.h"
#include "compare/code/match_code.h"
#include "compare/code/option_marks.h"
#include "compare/code/order.h"
#include "compare/code/pair_functions.h"
#include "compare/code/read_strings.h"
#include "compare/code/remainder.h"
#include "compare/code/stale_guesses.h"
#include "compare/debug/sources.h"
#include "compare/fields.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Role = LoadedSection::Role;

bool same_place(const LoadedSection& a, const LoadedSection& b) {
  return a.name == b.name && a.role == b.role && a.address == b.address && a.size == b.size;
}

bool code_differs(const Program& left, const Program& right) {
  return left.links != right.links ||
         !std::ranges::equal(left.sections, right.sections, [](const auto& a, const auto& b) {
           return same_place(a, b) && (a.role != Role::code || a.bytes == b.bytes);
         });
}

/// Data can shift inside a section that keeps its size; but not if only letters changed, and no string's end moved.
bool stays_in_place(const LoadedSection& a, const LoadedSection& b) {
  if (a.role != Role::data) return true;
  const std::string_view left = a.bytes.view();
  const std::string_view right = b.bytes.view();
  if (left.size() != right.size()) return false;
  for (std::size_t at = common_prefix_size(left, right); at < left.size();
       at += 1 + common_prefix_size(left.substr(at + 1), right.substr(at + 1))) {
    if (!is_printable_ascii(left[at]) || !is_printable_ascii(right[at])) return false;
  }
  return true;
}

bool has_code(const Program& program) {
  return std::ranges::count(program.sections, Role::code, &LoadedSection::role) != 0;
}

/// Each stage reads other sections, so the pages of a mapped program are given back in between.
void release_pages(const Binary& binary) {
  for (const LoadedSection& section : binary.program.sections) section.bytes.release();
}

/// The sizes of the objects that a view accounts for. Their changes are in no piece of data.
std::multiset<std::uint64_t> blank_sizes(const Binary& binary) {
  std::multiset<std::uint64_t> sizes;
  for (const Landmark& landmark : binary.details.landmarks) {
    if (landmark.is_blank) sizes.insert(landmark.size);
  }
  return sizes;
}

class ProgramComparison {
 public:
  ProgramComparison(Binary& left, Binary& right, const Scope& scope) : left_(left), right_(right), scope_(scope) {}

  /// Tells whether anything moved.
  bool match() {
    outline();
    // While nothing moves, equal bytes refer to the same things, and need no decoding. Stubs are read for their names.
    if (is_outlined_alike()) {
      const auto may_differ = [this](const Function& function) {
        return function.is_stub || differing_.contains(function.address);
      };
      if (!match_with(may_differ)) return false;
      outline();
    }
    return match_with([](const Function&) { return true; });
  }

  std::vector<Difference> nodes(bool fold) {
    const std::vector<Sides<const Function*>> changed = changed_functions();
    Difference functions = changes_node("functions", reordering_ ? std::vector{*reordering_} : std::vector<Change>());
    if (reordering_ && changed.empty()) functions.comments.emplace_back("The same functions, in another order");
    // Only these two read all the changed code.
    std::optional<Difference> further;
    run_both(
        [&] {
          remainder_.nodes.push_back(changes_node("instruction sets", instruction_set_marks(left_.program, changed)));
        },
        [&] { further = further_functions(changed, scope_); });
    release_pages(left_);
    release_pages(right_);
    run_both(
        [&] {
          if (fold) add_remainder(changed);
        },
        [&] { functions.children = function_diffs(changed, *places_, scope_); });
    if (further) functions.children.push_back(*std::move(further));
    // This may scan further functions, so nothing else runs beside it.
    if (fold && scope_.options.reads_lines) {
      read_changed_strings({&left_, &right_}, pieces_, remainder_.nodes,
                           changed.empty() ? Effort::full : Effort::slight, scope_.options.deadline);
    }
    remainder_.nodes.insert(remainder_.nodes.begin(), std::move(functions));
    return std::move(remainder_.nodes);
  }

  [[nodiscard]] const std::map<std::string, std::size_t>& folded() const { return remainder_.folded; }

 private:
  /// All but the functions.
  void add_remainder(const std::vector<Sides<const Function*>>& changed) {
    if (changed.empty()) {
      add_doubtful_functions();
      add_order_of_data();
      remainder_.nodes.push_back(changes_node("numbers that may be addresses", stale_guesses(*places_)));
    }
    // Symbols, imports and jump tables that come with changed code are part of that change.
    const Kind kind = changed.empty() ? Kind::text : Kind::code;
    remainder_.is_abridged = scope_.options.max_functions != 0 && changed.size() > scope_.options.max_functions;
    for (const ChangedPiece& piece : pieces_) {
      places_->mark_changed(true, piece.address.left, piece.size.left);
      places_->mark_changed(false, piece.address.right, piece.size.right);
    }
    ProgramRemainder links{.is_abridged = remainder_.is_abridged};
    run_both([&] { add_changed_data(pieces_, scope_, remainder_); },
             [&] {
               add_changed_pointers(*places_, changed.empty() ? Kind::content : kind, links);
               scope_.options.deadline.check();
               add_changed_rows(*places_, kind, links);
             });
    if (std::ranges::none_of(pieces_, [](const ChangedPiece& piece) { return as_strings(piece).has_value(); }))
      remainder_.nodes.push_back(changes_node("checks in the code", hardening_marks(left_, right_, changed)));
    std::ranges::move(links.nodes, std::back_inserter(remainder_.nodes));
    remainder_.folded.merge(links.folded);
  }

  /// Data moves with functions, and linkers sort it by content or size, so what changed can move too. That is no cause
  /// of its own.
  void add_order_of_data() {
    std::vector<Change> changes = order_of_data(*places_);
    if (reordering_ || !pieces_.empty() || blank_sizes(left_) != blank_sizes(right_))
      std::erase_if(changes, [](const Change& change) { return change.objection.weight == Objection::Weight::none; });
    remainder_.nodes.push_back(changes_node("order of data", std::move(changes)));
  }

  /// An address that a scanner missed is compared as bytes. Equal bytes lead elsewhere once their function has moved.
  void add_doubtful_functions() {
    std::vector<Change> changes;
    for (const Function& function : left_.functions) {
      const Function* partner = function.partner;
      if (partner == nullptr || partner->address == function.address ||
          !(function.may_hide_address || partner->may_hide_address))
        continue;
      changes.push_back({.kind = Kind::offset,
                         .name = title_of(function),
                         .left = fmt::format("{:#x}", function.address),
                         .right = fmt::format("{:#x}", partner->address),
                         .objection = doubt("the function moved, and not all of its addresses could be read")});
    }
    remainder_.nodes.push_back(changes_node("functions that were not read in full", std::move(changes)));
  }

  void outline() {
    scope_.options.deadline.check();
    run_both([this] { outline_functions(left_); }, [this] { outline_functions(right_); });
  }

  [[nodiscard]] bool is_outlined_alike() {
    const auto same_outline = [](const Function& a, const Function& b) {
      return a.address == b.address && a.bytes.size() == b.bytes.size() && a.name == b.name;
    };
    if (!std::ranges::equal(left_.program.sections, right_.program.sections, same_place) ||
        left_.program.links != right_.program.links ||
        !std::ranges::equal(left_.functions, right_.functions, same_outline)) {
      return false;
    }
    for (std::size_t i = 0; i < left_.functions.size(); ++i) {
      if (left_.functions[i].bytes != right_.functions[i].bytes) differing_.insert(left_.functions[i].address);
    }
    return true;
  }

  bool match_with(const std::function<bool(const Function&)>& worth_scanning) {
    const Deadline& deadline = scope_.options.deadline;
    const auto prepare = [&](Binary& binary) {
      release_pages(binary);
      scan_functions(binary, worth_scanning, deadline);
      find_pointers(binary);
    };
    run_both([&] { prepare(left_); }, [&] { prepare(right_); });
    drop_ends_of_strings(left_, right_);
    pair_functions(left_, right_, deadline);
    reordering_ = order_of_functions(left_);
    places_.emplace(left_, right_);
    const std::vector<SizedString> strings = find_lengths_in_code(left_, right_);
    pieces_ = match_program(*places_, strings, reordering_.has_value(), deadline);
    return places_->anything_moved();
  }

  /// In the order of the left side, and then the added ones. A stub that comes or goes shows as its import does.
  std::vector<Sides<const Function*>> changed_functions() {
    std::vector<char> unchanged(left_.functions.size());
    for_each_index(unchanged.size(), [&](std::size_t i) {
      scope_.options.deadline.check();
      unchanged[i] =
          static_cast<char>(left_.functions[i].partner != nullptr && is_unchanged(left_.functions[i], *places_));
    });
    std::vector<Sides<const Function*>> changed;
    for (std::size_t i = 0; i < unchanged.size(); ++i) {
      const Function& function = left_.functions[i];
      if (unchanged[i] == 0) {
        changed.push_back({&function, function.partner});
      } else if (function.address != function.partner->address || function.bytes != function.partner->bytes) {
        ++remainder_.folded["functions"];
      }
    }
    for (const Function& function : right_.functions) {
      if (function.partner == nullptr) changed.push_back({nullptr, &function});
    }
    for (const auto [left, right] : changed) {
      if (left != nullptr) places_->mark_changed(true, left->address, left->bytes.size());
      if (right != nullptr) places_->mark_changed(false, right->address, right->bytes.size());
    }
    return changed;
  }

  Binary& left_;
  Binary& right_;
  const Scope& scope_;
  std::set<std::uint64_t> differing_;
  std::optional<Change> reordering_;
  std::optional<Correspondence> places_;
  std::vector<ChangedPiece> pieces_;
  ProgramRemainder remainder_;
};

/// Takes away the views that are replaced, and returns a hash of their bytes, so that even those cannot change unseen.
std::string remove_views(Description& description, bool fold, bool keep_in_view) {
  std::uint64_t hash = 0;
  std::vector<View> kept;
  for (View& view : description.views) {
    if (view.kind != Kind::code && !(fold && view.by_address)) {
      kept.push_back(std::move(view));
    } else if (view.fields && !view.text) {
      // Where a name is stored follows from the other names. Any other oddity stays in view.
      view.fields = [all = std::move(view.fields)] {
        Fields fields = all();
        std::erase_if(fields, [](const Field& field) { return field.kind == Kind::serialization; });
        return fields;
      };
      kept.push_back(std::move(view));
    } else {
      for (const Bytes& bytes : view.covers) {
        hash = XXH3_64bits_withSeed(bytes.view().data(), bytes.size(), hash);
        bytes.release();
        description.claimed.push_back(bytes);
      }
      view.kind = view.raw_kind = Kind::echo;
      view.fields = nullptr;
      if (keep_in_view) kept.push_back(std::move(view));
    }
  }
  description.views = std::move(kept);
  return fmt::format("{:016x}", hash);
}

Difference layout_node(const std::map<std::string, std::size_t>& folded, Sides<std::string> hashes) {
  if (hashes.left == hashes.right) return {};
  Difference node = changes_node(
      "layout", {{Kind::offset, "", "hash of the folded parts", std::move(hashes.left), std::move(hashes.right)}});
  node.comments.emplace_back("These differ only because things moved; --force-details shows them.");
  node.comments.emplace_back("offsets and sizes in headers");
  for (const auto& [where, count] : folded) node.comments.push_back(fmt::format("{}: {}", where, count));
  return node;
}

/// The changed functions, if that is all the analysis that the programs need.
std::optional<Difference> compare_in_place(const Described& left, const Described& right,
                                           Sides<const Program*> programs, const Scope& scope) {
  const auto is_unmoved = [](const LoadedSection& a, const LoadedSection& b) {
    return same_place(a, b) && stays_in_place(a, b);
  };
  if (scope.options.force_details || !std::ranges::equal(programs.left->sections, programs.right->sections, is_unmoved))
    return std::nullopt;
  const std::optional<std::vector<std::uint64_t>> changes = changes_in_place(*programs.left, *programs.right);
  if (!changes || changes->empty()) return std::nullopt;
  Sides<std::optional<Binary>> sides;
  run_both([&] { sides.left.emplace(*programs.left, Extent::code); },
           [&] { sides.right.emplace(*programs.right, Extent::code); });
  add_sources(left, right, scope, {&sides.left->details, &sides.right->details});
  Difference functions = functions_in_place(*sides.left, *sides.right, *changes, scope);
  // Each changed byte of code is in one of those functions. The list of all strings would only repeat other views.
  for (Description* description : {&left.description, &right.description}) {
    std::erase_if(description->views, [description](const View& view) {
      if (view.kind != Kind::code) return view.kind == Kind::echo && view.by_address && view.covers.empty();
      std::ranges::copy(view.covers, std::back_inserter(description->claimed));
      return true;
    });
  }
  return functions;
}

void set_kind(Difference& node, Kind kind) {
  for (Change& change : node.changes) change.kind = kind;
}

}  // namespace

std::vector<Difference> compare_programs(const Described& left_side, const Described& right_side, const Scope& scope,
                                         Difference& file) {
  Description& left = left_side.description;
  Description& right = right_side.description;
  const Sides<std::shared_ptr<const Program>> programs{left.program ? left.program() : nullptr,
                                                       right.program ? right.program() : nullptr};
  if (!programs.left || !programs.right) return {};
  const Program& first = *programs.left;
  const Program& second = *programs.right;
  const bool only_letters_differ = first.placement == second.placement && !code_differs(first, second) &&
                                   std::ranges::equal(first.sections, second.sections, stays_in_place);
  const auto read_dumps = [&] {
    if (scope.options.reads_lines)
      prepare_dumps({&first, &second}, {&left.views, &right.views}, only_letters_differ, scope.options.deadline);
  };
  if (only_letters_differ) {
    read_dumps();
    return {};
  }
  if (first.machine != second.machine || first.word_size != second.word_size || first.byte_order != second.byte_order)
    return {};
  if ((has_code(first) || has_code(second)) && !can_scan(first.machine)) {
    if (code_differs(first, second))
      file.comments.emplace_back("There is no disassembler for this machine, so its code is compared as bytes.");
    return {};
  }

  try {
    if (std::optional<Difference> functions = compare_in_place(left_side, right_side, {&first, &second}, scope)) {
      read_dumps();
      return {*std::move(functions)};
    }
    Sides<std::optional<Binary>> sides;
    run_both([&] { sides.left.emplace(first); }, [&] { sides.right.emplace(second); });
    if (has_code(first) && code_differs(first, second))
      add_sources(left_side, right_side, scope, {&sides.left->details, &sides.right->details});
    ProgramComparison comparison(*sides.left, *sides.right, scope);
    const bool fold = comparison.match() || first.placement != second.placement || first.links != second.links;
    std::vector<Difference> nodes = comparison.nodes(fold);
    std::erase_if(nodes, [](const Difference& node) { return node.empty(); });
    if (!fold) read_dumps();
    if (first.is_debug_file && second.is_debug_file) {
      for (Difference& node : nodes) set_kind(node, Kind::debug_info);
    }
    const bool force = scope.options.force_details;
    Sides<std::string> hashes{remove_views(left, fold, force), remove_views(right, fold, force)};
    if (fold || nodes.empty()) nodes.push_back(layout_node(comparison.folded(), std::move(hashes)));
    return nodes;
  } catch (const BadInput& error) {
    file.comments.push_back(fmt::format("Its code is compared as bytes: {}.", error.what()));
    return {};
  }
}

}  // namespace diffcause
