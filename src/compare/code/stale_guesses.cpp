#include "compare/code/stale_guesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "compare/code/known_targets.h"

namespace diffcause {
namespace {

/// A pointer to a text and its length, as in Rust's record of where a panic happens.
bool starts_record(const Binary& binary, std::uint64_t address) {
  const std::size_t word = binary.program.word_size;
  const std::span<const Pointer> pointers = binary.pointers_in(address, address + 2 * word);
  const std::uint64_t length = binary.program.number_at(address + word, word).value_or(0);
  return pointers.size() == 1 && pointers.front().get().address == address && length > 3 &&
         binary.string_at(pointers.front().get().target.value_or(0)).value_or("").size() >= length;
}

std::set<std::uint64_t> targets_in(const Binary& binary) {
  std::set<std::uint64_t> targets;
  for (const Fixup& pointer : binary.pointers) targets.insert(pointer.target.value_or(0));
  for (const Function& function : binary.functions) {
    for (const Reference& reference : function.references.all()) targets.insert(reference.target.value_or(0));
  }
  return targets;
}

/// The numbers that stayed while their targets moved, each with a place that holds it.
using Stale = std::map<std::uint64_t, std::string>;

/// In WebAssembly any constant may be an address, in code too.
Stale stale_numbers(const Correspondence& places) {
  const Sides<std::set<std::uint64_t>> targets{targets_in(places.left), targets_in(places.right)};
  const auto is_object = [](const Binary& binary, std::uint64_t address) {
    return starts_string(binary, address) || starts_record(binary, address);
  };
  // The right side's objects that the left side does not refer to, so that it does not matter which side is which.
  std::set<std::uint64_t> orphans;
  for (const std::uint64_t address : targets.right) {
    if (is_object(places.right, address)) orphans.insert(address);
  }
  for (const std::uint64_t address : targets.left) orphans.erase(places.map(address).value_or(0));

  Stale stale;
  const auto check = [&](std::uint64_t number, const auto& place) {
    if (places.same(number, number) || stale.contains(number)) return;
    const std::optional<std::uint64_t> moved = places.map(number);
    if (orphans.contains(number) || (moved && is_object(places.left, number) && !targets.right.contains(*moved)))
      stale.emplace(number, place());
  };
  for_each_reference(places.left, [&](const Function& function, const Reference& a, const Reference& b) {
    if (a.use == Operand::Use::guess && a.target == b.target) check(*a.target, [&] { return title_of(function); });
  });
  for (const Fixup& pointer : places.left.pointers) {
    const std::uint64_t place = places.map(pointer.address).value_or(0);
    if (pointer.type == guessed_pointer && places.right.program.number_at(place, pointer.size) == pointer.target)
      check(*pointer.target, [&] { return places.left.name_of(pointer.address); });
  }
  return stale;
}

/// The entries of a jump table lead into one function.
bool is_in_jump_table(const Binary& binary, const Fixup& pointer) {
  const Function* function = binary.function_at(pointer.target.value_or(0));
  const auto leads_there = [function](const Fixup& entry) { return function->contains(entry.target.value_or(0)); };
  return function != nullptr &&
         std::ranges::count_if(binary.pointers_in(pointer.address - pointer.size, pointer.address + pointer.size + 1),
                               leads_there) > 1;
}

/// Where on each side the data lies that changed places with other data. A long stretch that only made way for
/// something small has merely shifted, and does not count.
Sides<std::vector<Range>> reordered_data(const Correspondence& places) {
  constexpr std::uint64_t most_times_longer = 16;
  const std::vector<Run>& runs = places.runs();
  std::vector<std::uint64_t> lowest_after(runs.size(), UINT64_MAX);
  for (std::size_t i = runs.size(); i-- > 1;) lowest_after[i - 1] = std::min(lowest_after[i], runs[i].right);
  Sides<std::vector<Range>> ranges;
  std::uint64_t highest_before = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto [left, right, size] = runs[i];
    const bool is_out_of_order = right < highest_before || right > lowest_after[i];
    const std::uint64_t distance = std::max(left, right) - std::min(left, right);
    if (is_out_of_order && size / most_times_longer <= distance && places.left.function_at(left) == nullptr) {
      ranges.left.push_back({left, left + size});
      ranges.right.push_back({right, right + size});
    }
    highest_before = std::max(highest_before, right);
  }
  std::ranges::sort(ranges.right, {}, &Range::begin);
  return ranges;
}

bool is_in_any(const std::vector<Range>& ranges, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(ranges, address, {}, &Range::begin);
  return after != ranges.begin() && address < std::prev(after)->end;
}

/// In a string, or in the padding after one. Linkers put merged strings in another order whenever one of them changes.
bool is_among_strings(const Binary& binary, std::uint64_t address) {
  constexpr std::uint64_t reach = 12;
  for (std::uint64_t back = 0; back < std::min(address, reach); ++back) {
    if (binary.string_at(address - back).value_or("").size() > 3) return true;
  }
  return false;
}

/// Machine code tells its addresses from its numbers, so only words in data are in doubt. One that is a pointer leads
/// to something on both sides, or else into the middle of an object whose place another has taken.
Stale stale_words(const Correspondence& places) {
  std::vector<Sides<const Fixup*>> stayed;
  Sides<std::vector<std::uint64_t>> followed;
  for (const Fixup& pointer : places.left.pointers) {
    const std::optional<std::uint64_t> place =
        pointer.type == guessed_pointer ? places.map(pointer.address) : std::nullopt;
    const std::span<const Pointer> others =
        place ? places.right.pointers_in(*place, *place + 1) : std::span<const Pointer>();
    if (others.empty()) continue;
    const Fixup& other = others.front();
    const Sides<std::uint64_t> target{pointer.target.value_or(0), other.target.value_or(0)};
    if (target.left != target.right) {
      followed.left.push_back(target.left);
      followed.right.push_back(target.right);
    } else if (places.same(pointer, other) && !places.same(target.left, target.right)) {
      stayed.push_back({&pointer, &other});
    }
  }
  if (stayed.empty()) return {};
  const Sides<KnownTargets> known{KnownTargets(places.left, std::move(followed.left)),
                                  KnownTargets(places.right, std::move(followed.right))};
  const Sides<std::vector<Range>> reordered = reordered_data(places);
  Stale stale;
  for (const auto [left, right] : stayed) {
    const std::uint64_t number = left->target.value_or(0);
    const bool leads_to_something = (known.left.contains(number) || is_in_jump_table(places.left, *left)) &&
                                    (known.right.contains(number) || is_in_jump_table(places.right, *right));
    const auto was_taken_over = [&] {
      return (is_in_any(reordered.left, number) || is_in_any(reordered.right, number)) &&
             !(is_among_strings(places.left, number) && is_among_strings(places.right, number));
    };
    if (leads_to_something || was_taken_over()) stale.emplace(number, places.left.name_of(left->address));
  }
  return stale;
}

}  // namespace

std::vector<Change> stale_guesses(const Correspondence& places) {
  if (!places.left.program.is_fixed) return {};
  const Stale stale = places.left.program.machine == Machine::wasm ? stale_numbers(places) : stale_words(places);
  std::vector<Change> changes;
  changes.reserve(stale.size());
  for (const auto& [number, place] : stale) {
    changes.push_back({.kind = Kind::offset,
                       .name = fmt::format("{} in {}", number, place),
                       .left = places.left.name_of(number),
                       .right = places.right.name_of(number) + " (another place)",
                       .objection = doubt("the number stayed, but if it is an address then it leads elsewhere now")});
  }
  return changes;
}

}  // namespace diffcause
