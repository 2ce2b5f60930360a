#include "compare/code/pair_functions.h"

#include <algorithm>
#include <unordered_map>

#include "compare/scope.h"
#include "diff/sequence_diff.h"

namespace diffcause {
namespace {

// Beyond this many combinations, the functions of a run are left to pair by their callers.
constexpr std::size_t most_similarity_tests = 10'000;

std::size_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Its shape, and those of its references that mean the same in any build: imports and strings.
std::string signature(const Binary& binary, const Function& function) {
  std::size_t hash = hash_of(function.shape);
  for (const Reference& reference : function.references) {
    if (reference.fixup != nullptr) hash = hash * 31 + hash_of(reference.fixup->symbol);
    if (!reference.target || function.contains(*reference.target)) continue;
    if (const Function* callee = binary.function_at(*reference.target)) {
      hash = hash * 31 + hash_of(callee->name);
    } else if (const auto text = binary.string_at(*reference.target); text && text->size() > 3) {
      hash = hash * 31 + hash_of(*text);
    }
  }
  return std::to_string(hash);
}

std::vector<std::size_t> instruction_hashes(const Function& function) {
  std::vector<std::size_t> hashes;
  hashes.reserve(function.starts.size());
  for (std::size_t i = 0; i < function.starts.size(); ++i) hashes.push_back(hash_of(function.instruction_shape(i)));
  std::ranges::sort(hashes);
  return hashes;
}

/// The share of their instructions that two functions have in common.
double similarity(const std::vector<std::size_t>& left, const std::vector<std::size_t>& right) {
  std::vector<std::size_t> shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  return 2.0 * static_cast<double>(shared.size()) / static_cast<double>(left.size() + right.size() + 1);
}

class FunctionPairing {
 public:
  FunctionPairing(Binary& left, Binary& right, const Deadline& deadline)
      : left_(left), right_(right), deadline_(deadline) {}

  void run() {
    // What was not worth scanning is equal, and in the same place.
    pair_by([](const Binary&, const Function& f) { return f.starts.empty() ? std::to_string(f.address) : ""; }, true);
    const auto name_and_signature = [](const Binary& b, const Function& f) {
      return f.name.empty() ? "" : signature(b, f) + f.name;
    };
    pair_by(name_and_signature, false);
    // Static functions of one name are told apart by their callers.
    follow_references([](const Function& a, const Function& b) { return !a.name.empty() && a.name == b.name; });
    pair_by(name_and_signature, true);
    pair_by([](const Binary&, const Function& f) { return f.name; }, true);
    pair_by([](const Binary& b, const Function& f) { return f.is_stub ? "" : signature(b, f); }, false);
    follow_references([](const Function& a, const Function& b) { return a.shape == b.shape; });
    pair_neighbours();
    follow_references([](const Function&, const Function&) { return true; });
  }

 private:
  using Run = std::span<Function>;

  void pair(Function& left, Function& right) {
    left.partner = &right;
    right.partner = &left;
    paired_.push_back(&left);
  }

  /// Two names are two functions, unless the code is the same.
  static bool may_pair(const Function& left, const Function& right) {
    if (left.partner != nullptr || right.partner != nullptr || left.is_stub != right.is_stub) return false;
    return left.name.empty() || right.name.empty() || (!left.is_stub && left.shape == right.shape);
  }

  void pair_by(std::string (*key_of)(const Binary&, const Function&), bool repeats_in_order) {
    std::unordered_map<std::string, Sides<std::vector<Function*>>> groups;
    const auto group = [&](Binary& binary, std::vector<Function*> Sides<std::vector<Function*>>::* side) {
      for (Function& function : binary.functions) {
        if (function.partner != nullptr) continue;
        deadline_.check();
        if (std::string key = key_of(binary, function); !key.empty())
          (groups[std::move(key)].*side).push_back(&function);
      }
    };
    group(left_, &Sides<std::vector<Function*>>::left);
    group(right_, &Sides<std::vector<Function*>>::right);
    for (const auto& [key, sides] : groups) {
      if (!repeats_in_order && (sides.left.size() != 1 || sides.right.size() != 1)) continue;
      for (std::size_t i = 0; i < std::min(sides.left.size(), sides.right.size()); ++i)
        pair(*sides.left[i], *sides.right[i]);
    }
  }

  static Function* starting_at(Binary& binary, const Reference& reference) {
    constexpr std::uint64_t local_entry = 8;
    const Function* function = reference.target ? binary.function_at(*reference.target) : nullptr;
    if (function == nullptr) return nullptr;
    const std::uint64_t offset = binary.without_mode(*reference.target) - function->address;
    if (offset != 0 && (binary.program.machine != Machine::ppc64 || offset != local_entry)) return nullptr;
    return &*std::ranges::lower_bound(binary.functions, function->address, {}, &Function::address);
  }

  /// Equal functions call corresponding ones.
  void follow_references(bool (*is_likely)(const Function&, const Function&)) {
    std::ranges::sort(paired_);
    // The list grows on the way.
    for (std::size_t next = 0; next < paired_.size();) {
      deadline_.check();
      const Function& caller = *paired_[next++];
      if (caller.shape != caller.partner->shape || caller.references.size() != caller.partner->references.size())
        continue;
      for (std::size_t i = 0; i < caller.references.size(); ++i) {
        if (caller.contains(caller.references[i].target.value_or(caller.address))) continue;
        Function* left = starting_at(left_, caller.references[i]);
        Function* right =
            left != nullptr && left->partner == nullptr ? starting_at(right_, caller.partner->references[i]) : nullptr;
        if (right != nullptr && may_pair(*left, *right) && is_likely(*left, *right)) pair(*left, *right);
      }
    }
  }

  /// Each run of unpaired functions is held against the run beside its neighbour's partner.
  void pair_neighbours() {
    const auto is_paired = [](const Function& function) { return function.partner != nullptr; };
    const Run all = left_.functions;
    const Run others = right_.functions;
    const auto partner_of = [&](const Function& function) {
      return std::ranges::lower_bound(others, function.partner->address, {}, &Function::address);
    };
    for (auto begin = all.begin(); (begin = std::find_if_not(begin, all.end(), is_paired)) != all.end();) {
      const auto end = std::find_if(begin, all.end(), is_paired);
      const auto after = begin == all.begin() ? others.begin() : partner_of(*std::prev(begin)) + 1;
      pair_runs({begin, end}, {after, std::find_if(after, others.end(), is_paired)});
      const auto before = end == all.end() ? others.end() : partner_of(*end);
      pair_runs({begin, end}, {std::find_if(std::reverse_iterator(before), others.rend(), is_paired).base(), before});
      begin = end;
    }
  }

  void pair_runs(Run left, Run right) {
    if (right.empty()) return;
    deadline_.check();
    const auto shapes = [](Run run) {
      std::vector<std::string_view> all;
      for (const Function& function : run) all.emplace_back(function.shape);
      return all;
    };
    std::vector<Edit> edits = diff_sequences(shapes(left), shapes(right), deadline_);
    edits.push_back({{left.size(), left.size()}, {right.size(), right.size()}});
    Sides<std::size_t> at{};
    for (const Edit& edit : edits) {
      for (; at.left < edit.left.begin; ++at.left, ++at.right) {
        if (may_pair(left[at.left], right[at.right])) pair(left[at.left], right[at.right]);
      }
      pair_unlike(left.subspan(edit.left.begin, edit.left.size()), right.subspan(edit.right.begin, edit.right.size()));
      at = {edit.left.end, edit.right.end};
    }
  }

  void pair_unlike(Run left, Run right) {
    if (left.size() == 1 && right.size() == 1 && may_pair(left[0], right[0])) pair(left[0], right[0]);
    if (left.empty() || right.empty() || left.size() * right.size() > most_similarity_tests) return;
    std::vector<std::vector<std::size_t>> right_hashes;
    for (const Function& function : right) right_hashes.push_back(instruction_hashes(function));
    std::vector<std::tuple<double, Function*, Function*>> candidates;
    for (Function& function : left) {
      deadline_.check();
      const std::vector<std::size_t> hashes = instruction_hashes(function);
      for (std::size_t i = 0; i < right.size(); ++i)
        candidates.emplace_back(-similarity(hashes, right_hashes[i]), &function, &right[i]);
    }
    std::ranges::sort(candidates);
    constexpr double least_similarity = 0.3;
    for (const auto& [negated, a, b] : candidates) {
      if (-negated >= least_similarity && may_pair(*a, *b)) pair(*a, *b);
    }
  }

  Binary& left_;
  Binary& right_;
  const Deadline& deadline_;
  std::vector<Function*> paired_;  ///< on the left
};

}  // namespace

void pair_functions(Binary& left, Binary& right, const Deadline& deadline) {
  FunctionPairing(left, right, deadline).run();
}

}  // namespace diffcause
