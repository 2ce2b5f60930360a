#include "compare/code/open_memory.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

namespace diffcause {
namespace {

constexpr std::uint64_t usual_alignment = 16;
constexpr std::uint64_t widest_alignment = 4096;
constexpr std::size_t least_witnesses = 3;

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

}  // namespace

void match_open_memory(const Correspondence& places, DataFindings& out) {
  for (const Sides<const LoadedSection*>& sections : places.sections()) {
    if (sections.left != nullptr && sections.right != nullptr && sections.left->role == LoadedSection::Role::open)
      match_section(places, sections, out);
  }
}

}  // namespace diffcause
