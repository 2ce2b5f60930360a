#include "compare/code/pair_functions.h"

#include <xxhash.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "compare/code/similar_functions.h"
#include "compare/scope.h"
#include "diff/sequence_diff.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

// Beyond this many combinations, the functions of a run are left to pair by their callers.
constexpr std::size_t most_similarity_tests = 10'000;

std::size_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

/// Its shape, and those of its references that mean the same in any build: imports and strings.
std::size_t signature(const Binary& binary, const Function& function) {
  std::size_t hash = function.shape_hash;
  for (const Reference& reference : function.references.all()) {
    if (reference.fixup != nullptr) hash = hash * 31 + hash_of(reference.fixup->symbol.view());
    if (!reference.target || function.contains(*reference.target)) continue;
    if (const Function* callee = binary.function_at(*reference.target)) {
      hash = hash * 31 + hash_of(callee->name);
    } else if (const auto text = binary.string_at(*reference.target); text && text->size() > 3) {
      hash = hash * 31 + hash_of(*text);
    }
  }
  return hash;
}

/// Its signature, and which of the paired functions it calls. A pair is known by the lower and the higher of its two
/// addresses, which are the same from either side.
std::size_t signature_with_callees(const Binary& binary, const Function& function) {
  std::size_t hash = signature(binary, function);
  for (const Reference& reference : function.references.all()) {
    const Function* callee = reference.target ? binary.function_at(*reference.target) : nullptr;
    if (callee == nullptr || callee->partner == nullptr) continue;
    const auto [lower, higher] = std::minmax(callee->address, callee->partner->address);
    hash = (hash * 31 + lower) * 0x9e3779b97f4a7c15 + higher;
  }
  return hash;
}

/// What pairs two functions, if they have it. It is a hash, since a wrong pair can only show as a change.
using Key = std::optional<std::uint64_t>;
using KeyOf = Key (*)(const Binary&, const Function&);

/// The functions that have no partner yet, by their keys and then in order.
std::vector<std::pair<std::uint64_t, Function*>> by_key(Binary& binary, KeyOf key_of, const Deadline& deadline) {
  std::vector<std::pair<std::uint64_t, Function*>> keyed;
  for (Function& function : binary.functions) {
    if (function.partner != nullptr) continue;
    deadline.check();
    if (const Key key = key_of(binary, function)) keyed.emplace_back(*key, &function);
  }
  std::ranges::sort(keyed);
  return keyed;
}

class FunctionPairing {
 public:
  FunctionPairing(Binary& left, Binary& right, const Deadline& deadline)
      : left_(left), right_(right), deadline_(deadline) {}

  void run() {
    // What was not worth scanning is equal, and in the same place.
    pair_by([](const Binary&, const Function& f) { return f.is_scanned() ? Key() : Key(f.address); }, true);
    const auto name_and_signature = [](const Binary& b, const Function& f) {
      return f.name.empty() ? Key() : Key(signature(b, f) + hash_of(f.name));
    };
    pair_by(name_and_signature, false);
    // Static functions of one name are told apart by their callers.
    follow_references([](const Function& a, const Function& b) { return !a.name.empty() && a.name == b.name; });
    pair_by(name_and_signature, true);
    pair_by([](const Binary&, const Function& f) { return f.name.empty() ? Key() : Key(hash_of(f.name)); }, true);
    pair_by([](const Binary& b, const Function& f) { return f.is_stub ? Key() : Key(signature(b, f)); }, false);
    follow_references(is_alike);
    if (left_.functions.size() == right_.functions.size()) pair_twins();
    pair_neighbours(Likeness::similar);
    follow_references([](const Function&, const Function&) { return true; });
  }

 private:
  using Run = std::span<Function>;
  enum class Likeness { alike, similar };

  static bool is_alike(const Function& a, const Function& b) { return a.shape_hash == b.shape_hash; }

  /// In a program that may only have been linked in another order, those of one shape get the first choice. Whom they
  /// call tells them apart, or else their neighbours. If nothing does, any is as good as another.
  void pair_twins() {
    constexpr int deepest_calls = 3;
    const auto by_callees = [](const Binary& b, const Function& f) {
      return f.is_stub ? Key() : Key(signature_with_callees(b, f));
    };
    for (int depth = 0; depth < deepest_calls; ++depth) {
      pair_by(by_callees, false);
      follow_references(is_alike);
    }
    pair_neighbours(Likeness::alike);
    follow_references(is_alike);
    pair_by(by_callees, true);
  }

  static void link(Function& left, Function& right) {
    left.partner = &right;
    right.partner = &left;
  }

  void pair(Function& left, Function& right) {
    link(left, right);
    callers_.push_back(&left);
  }

  /// Two names are two functions, unless the code is the same.
  static bool may_pair(const Function& left, const Function& right) {
    if (left.partner != nullptr || right.partner != nullptr || left.is_stub != right.is_stub) return false;
    return left.name.empty() || right.name.empty() || (!left.is_stub && have_same_shape(left, right));
  }

  void pair_by(KeyOf key_of, bool repeats_in_order) {
    Sides<std::vector<std::pair<std::uint64_t, Function*>>> keyed;
    run_both([&] { keyed.left = by_key(left_, key_of, deadline_); },
             [&] { keyed.right = by_key(right_, key_of, deadline_); });
    for (auto a = keyed.left.begin(), b = keyed.right.begin(); a != keyed.left.end() && b != keyed.right.end();) {
      const auto is_later = [key = std::min(a->first, b->first)](const auto& entry) { return entry.first != key; };
      const std::span left(a, std::find_if(a, keyed.left.end(), is_later));
      const std::span right(b, std::find_if(b, keyed.right.end(), is_later));
      a += std::ssize(left);
      b += std::ssize(right);
      if (!repeats_in_order && (left.size() != 1 || right.size() != 1)) continue;
      for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) pair(*left[i].second, *right[i].second);
    }
  }

  static Function* starting_at(Binary& binary, const Reference& reference) {
    constexpr std::uint64_t local_entry = 8;
    Function* function = reference.target ? binary.function_at(*reference.target) : nullptr;
    if (function == nullptr) return nullptr;
    const std::uint64_t offset = binary.without_mode(*reference.target) - function->address;
    return offset == 0 || (binary.program.machine == Machine::ppc64 && offset == local_entry) ? function : nullptr;
  }

  /// Equal functions call corresponding ones.
  void follow_references(bool (*is_likely)(const Function&, const Function&)) {
    std::ranges::sort(callers_);
    std::vector<Function*> unsettled;
    // The list grows on the way.
    for (std::size_t next = 0; next < callers_.size();) {
      deadline_.check();
      Function& caller = *callers_[next++];
      if (caller.shape_hash != caller.partner->shape_hash ||
          caller.references.size() != caller.partner->references.size())
        continue;
      for (std::size_t i = 0; i < caller.references.size(); ++i) {
        const Reference reference = caller.references[i];
        if (caller.contains(reference.target.value_or(caller.address))) continue;
        Function* left = starting_at(left_, reference);
        Function* right =
            left != nullptr && left->partner == nullptr ? starting_at(right_, caller.partner->references[i]) : nullptr;
        if (right == nullptr || !may_pair(*left, *right)) continue;
        if (is_likely(*left, *right)) {
          pair(*left, *right);
        } else if (unsettled.empty() || unsettled.back() != &caller) {
          unsettled.push_back(&caller);
        }
      }
    }
    callers_ = std::move(unsettled);
  }

  /// Each run of unpaired functions is held against the run after its predecessor's partner, and what is left of it
  /// against the run before its successor's.
  void pair_neighbours(Likeness likeness) {
    const auto is_paired = [](const Function& function) { return function.partner != nullptr; };
    const Run all = left_.functions;
    const Run others = right_.functions;
    const auto partner_of = [&](const Function& function) {
      return std::ranges::lower_bound(others, function.partner->address, {}, &Function::address);
    };
    std::vector<Run> runs;
    for (auto begin = all.begin(); (begin = std::find_if_not(begin, all.end(), is_paired)) != all.end();)
      begin = runs.emplace_back(begin, std::find_if(begin, all.end(), is_paired)).end();
    const auto run_after = [&](Run run) -> Run {
      const auto begin = run.begin() == all.begin() ? others.begin() : partner_of(*std::prev(run.begin())) + 1;
      return {begin, std::find_if(begin, others.end(), is_paired)};
    };
    const auto run_before = [&](Run run) -> Run {
      const auto end = run.end() == all.end() ? others.end() : partner_of(*run.end());
      return {std::find_if(std::reverse_iterator(end), others.rend(), is_paired).base(), end};
    };
    const auto pair_with = [&](const auto& run_beside) {
      // No two runs have the same neighbour, so no function is in two of these.
      std::vector<Run> beside(runs.size());
      std::ranges::transform(runs, beside.begin(), run_beside);
      for_each_index(runs.size(), [&](std::size_t i) { pair_runs(runs[i], beside[i], likeness); });
    };
    pair_with(run_after);
    pair_with(run_before);
    for (const Run run : runs) {
      for (Function& function : run | std::views::filter(is_paired)) callers_.push_back(&function);
    }
  }

  void pair_runs(Run left, Run right, Likeness likeness) {
    if (right.empty()) return;
    deadline_.check();
    const auto shapes = [](Run run) {
      std::vector<std::string_view> all;
      for (const Function& function : run)
        all.emplace_back(reinterpret_cast<const char*>(&function.shape_hash), sizeof function.shape_hash);
      return all;
    };
    std::vector<Edit> edits = diff_sequences(shapes(left), shapes(right), deadline_);
    edits.push_back({{left.size(), left.size()}, {right.size(), right.size()}});
    Sides<std::size_t> at{};
    for (const Edit& edit : edits) {
      for (; at.left < edit.left.begin; ++at.left, ++at.right) {
        if (may_pair(left[at.left], right[at.right])) link(left[at.left], right[at.right]);
      }
      if (likeness == Likeness::similar)
        pair_unlike(left.subspan(edit.left.begin, edit.left.size()),
                    right.subspan(edit.right.begin, edit.right.size()));
      at = {edit.left.end, edit.right.end};
    }
  }

  void pair_unlike(Run left, Run right) {
    if (left.size() == 1 && right.size() == 1) {
      if (may_pair(left[0], right[0])) link(left[0], right[0]);
      return;
    }
    if (left.empty() || right.empty() || left.size() * right.size() > most_similarity_tests) return;
    for (const auto [a, b] : similar_functions(left, right, may_pair, deadline_)) {
      if (may_pair(*a, *b)) link(*a, *b);
    }
  }

  Binary& left_;
  Binary& right_;
  const Deadline& deadline_;
  std::vector<Function*> callers_;  ///< on the left: paired, and they may refer to a function that is not
};

}  // namespace

void pair_functions(Binary& left, Binary& right, const Deadline& deadline) {
  FunctionPairing(left, right, deadline).run();
  for_each_index(left.functions.size(), [&left](std::size_t i) {
    Function& function = left.functions[i];
    function.is_shaped_like_partner = function.partner != nullptr && have_same_shape(function, *function.partner);
  });
}

}  // namespace diffcause
