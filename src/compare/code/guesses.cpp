#include "compare/code/guesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "compare/code/known_targets.h"
#include "compare/code/text_bytes.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

constexpr std::uint64_t usual_alignment = 16;
constexpr std::uint64_t widest_alignment = 4096;
constexpr std::size_t least_witnesses = 3;

template <typename Visit>
void for_each_reference(const Binary& left, Visit visit) {
  for (const Function& function : left.functions) {
    if (!function.is_shaped_like_partner || function.references.size() != function.partner->references.size()) continue;
    for (std::size_t i = 0; i < function.references.size(); ++i) {
      const Sides<Reference> pair{function.references[i], function.partner->references[i]};
      if (pair.left.target && pair.right.target) visit(function, pair.left, pair.right);
    }
  }
}

/// What equal functions and the rows of equal tables refer to in two sections.
std::set<AddressPair> pairs_in(const Correspondence& places, Sides<const LoadedSection*> sections) {
  std::set<AddressPair> pairs;
  const auto add = [&](std::uint64_t a, std::uint64_t b) {
    if (places.left.program.section_at(a) == sections.left && places.right.program.section_at(b) == sections.right)
      pairs.emplace(a, b);
  };
  for_each_reference(places.left, [&](const Function&, const Reference& a, const Reference& b) {
    if (a.use != Operand::Use::guess || a.target != b.target) add(*a.target, *b.target);
  });
  const Sides<const std::vector<AddressTable>*> tables{&places.left.details.tables, &places.right.details.tables};
  for (std::size_t table = 0; table < std::min(tables.left->size(), tables.right->size()); ++table) {
    const std::vector<AddressTable::Row>& left = (*tables.left)[table].rows;
    const std::vector<AddressTable::Row>& right = (*tables.right)[table].rows;
    for (std::size_t i = 0; left.size() == right.size() && i < left.size(); ++i) {
      if (left[i].addresses.size() == 1 && right[i].addresses.size() == 1)
        add(left[i].addresses.front(), right[i].addresses.front());
    }
  }
  return pairs;
}

std::uint64_t alignment_of(std::uint64_t number) { return number == 0 ? UINT64_MAX : number & -number; }

/// The pairs that have moved by one distance.
struct Witnesses {
  std::size_t count = 0;
  std::uint64_t last = 0;
};

/// Whatever follows an aligned object has moved by a multiple of its alignment, which is less than that away from how
/// far the things before it moved. A single witness must be such an object itself.
bool is_realignment(std::uint64_t before, AddressPair first, std::size_t witnesses) {
  const std::uint64_t shift = first.second - first.first;
  const auto step = static_cast<std::uint64_t>(std::abs(static_cast<std::int64_t>(shift - before)));
  const std::uint64_t limit = witnesses >= least_witnesses ? widest_alignment
                              : witnesses > 1              ? usual_alignment
                                              : std::min(usual_alignment, alignment_of(first.first | first.second));
  return alignment_of(shift) > alignment_of(before) && step < std::min(alignment_of(shift), limit);
}

/// The memory moves as far as the data before it grew, and then by other distances from certain addresses on. Alignment
/// must account for each such step, or else it is a change of size.
void match_section(const Correspondence& places, Sides<const LoadedSection*> sections, DataFindings& out) {
  const std::set<AddressPair> pairs = pairs_in(places, sections);
  std::map<std::uint64_t, Witnesses> by_shift;
  for (const auto& [a, b] : pairs) by_shift[b - a] = {by_shift[b - a].count + 1, a};

  Run run{sections.left->address, sections.right->address};
  for (const auto& [a, b] : pairs) {
    const std::uint64_t shift = run.right - run.left;
    const Witnesses& earlier = by_shift[shift];
    if (b - a == shift || earlier.last > a || a < run.left || b < run.right) continue;
    const std::size_t witnesses = by_shift[b - a].count;
    if (!is_realignment(shift, {a, b}, witnesses)) {
      if (witnesses < least_witnesses) continue;
      out.changed.push_back({sections.left->name, {run.left, run.right}, {a - run.left, b - run.right}});
    }
    // The end of the variables can be the start of the heap on one side only.
    if (earlier.last == a) out.replaced.emplace(a, a + shift);
    run.size = a - run.left;
    if (run.size != 0) out.runs.push_back(run);
    run = {a, b};
  }
  run.size = sections.left->end() - run.left;
  out.runs.push_back(run);
}

/// A pointer to a text and its length, as in Rust's record of where a panic happens.
bool starts_record(const Binary& binary, std::uint64_t address) {
  const std::size_t word = binary.program.word_size;
  const std::span<const Pointer> pointers = binary.pointers_in(address, address + 2 * word);
  const std::uint64_t length = binary.program.number_at(address + word, word).value_or(0);
  return pointers.size() == 1 && pointers.front().get().address == address && length > 3 &&
         binary.string_at(pointers.front().get().target.value_or(0)).value_or("").size() >= length;
}

/// Whether both sides have the same few bytes there, which no shift can have brought from nearby.
bool has_stayed(const Correspondence& places, std::uint64_t address) {
  constexpr std::size_t sample_size = 8;
  constexpr std::size_t reach = 1024;
  const LoadedSection* left = places.left.program.section_at(address);
  const LoadedSection* right = places.right.program.section_at(address);
  if (left == nullptr || right == nullptr) return false;
  const auto sample_of = [&](const LoadedSection& section) {
    const std::size_t at = address - section.address;
    const std::string_view near = section.bytes.clamp(at - std::min(at, reach), std::min(at, reach) + reach).view();
    const std::string_view sample = section.bytes.clamp(at, sample_size).view();
    return near.find(sample, near.find(sample) + 1) == std::string_view::npos ? sample : "";
  };
  const std::string_view sample = sample_of(*left);
  return !sample.empty() && sample == sample_of(*right);
}

std::set<std::uint64_t> targets_in(const Binary& binary) {
  std::set<std::uint64_t> targets;
  for (const Fixup& pointer : binary.pointers) targets.insert(pointer.target.value_or(0));
  for (const Function& function : binary.functions) {
    for (const Reference& reference : function.references.all()) targets.insert(reference.target.value_or(0));
  }
  return targets;
}

/// The last few letters of a string, with the zeros after them, read as a low address.
bool is_end_of_string(const Program& program, const Fixup& fixup) {
  constexpr std::size_t least_letters_before = 4;
  const LoadedSection* section = program.section_at(fixup.address);
  if (section == nullptr || fixup.address - section->address < least_letters_before) return false;
  const std::string_view bytes =
      section->bytes.clamp(fixup.address - section->address - least_letters_before, least_letters_before + fixup.size)
          .view();
  const std::string_view text = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  return text.size() < bytes.size() && std::ranges::all_of(text, is_ascii_text);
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

/// Machine code tells its addresses from its numbers, so only words in data are in doubt. One that is a pointer leads
/// to something on both sides.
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
  Stale stale;
  for (const auto [left, right] : stayed) {
    const std::uint64_t number = left->target.value_or(0);
    if ((known.left.contains(number) || is_in_jump_table(places.left, *left)) &&
        (known.right.contains(number) || is_in_jump_table(places.right, *right)))
      stale.emplace(number, places.left.name_of(left->address));
  }
  return stale;
}

}  // namespace

void drop_ends_of_strings(Binary& left, Binary& right) {
  if (!left.program.is_fixed || left.program.machine == Machine::wasm) return;
  Sides<std::optional<KnownTargets>> known;
  run_both([&] { known.left.emplace(left); }, [&] { known.right.emplace(right); });
  // Both sides are asked, so that a string that they share is read alike in both.
  const auto is_known = [&known](std::uint64_t target) {
    return known.left->contains(target) || known.right->contains(target);
  };
  const auto without_text = [&](const Binary& binary) {
    std::vector<Pointer> kept = binary.pointers;
    std::erase_if(kept, [&](const Fixup& word) {
      return word.type == guessed_pointer && is_end_of_string(binary.program, word) &&
             !is_known(word.target.value_or(0));
    });
    return kept;
  };
  Sides<std::vector<Pointer>> kept;
  run_both([&] { kept.left = without_text(left); }, [&] { kept.right = without_text(right); });
  left.set_pointers(std::move(kept.left));
  right.set_pointers(std::move(kept.right));
}

bool tells_of_object(const Correspondence& places, std::uint64_t a, std::uint64_t b) {
  return a != b || (starts_string(places.left, a) && starts_string(places.right, b)) || has_stayed(places, a);
}

void match_open_memory(const Correspondence& places, DataFindings& out) {
  for (const Sides<const LoadedSection*>& sections : places.sections()) {
    if (sections.left != nullptr && sections.right != nullptr && sections.left->role == LoadedSection::Role::open)
      match_section(places, sections, out);
  }
}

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
