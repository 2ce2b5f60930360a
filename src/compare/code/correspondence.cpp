#include "compare/code/correspondence.h"

#include <algorithm>

#include "compare/code/known_targets.h"
#include "compare/pair_by_name.h"
#include "io/reader.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

/// The last section that starts below `address`, if any.
const LoadedSection* section_before(const Program& program, std::uint64_t address) {
  const auto next = std::ranges::lower_bound(program.sections, address, {}, &LoadedSection::address);
  return next == program.sections.begin() ? nullptr : &*std::prev(next);
}

bool same_fields(const Fixup& a, const Fixup& b) {
  return a.type == b.type && a.symbol == b.symbol && a.addend == b.addend &&
         a.target.has_value() == b.target.has_value();
}

}  // namespace

void add_runs(const std::vector<Edit>& edits, Sides<std::uint64_t> start, std::uint64_t left_size,
              std::vector<Run>& runs) {
  Sides<std::uint64_t> at{};
  const auto add = [&](std::uint64_t left_end) {
    if (left_end > at.left) runs.push_back({start.left + at.left, start.right + at.right, left_end - at.left});
  };
  for (const Edit& edit : edits) {
    if (edit.left.size() == edit.right.size()) continue;
    add(edit.left.begin + (edit.left.empty() || edit.right.empty() ? 0 : 1));
    at = {edit.left.end, edit.right.end};
  }
  add(left_size);
}

Correspondence::Correspondence(const Binary& left_side, const Binary& right_side)
    : left(left_side),
      right(right_side),
      sections_(pair_by_name(left.program.sections, right.program.sections, &LoadedSection::name)) {
  run_both([this] { tails_.left = std::make_unique<StringTails>(left); },
           [this] { tails_.right = std::make_unique<StringTails>(right); });
}

void Correspondence::set_runs(std::vector<Run> runs, std::set<AddressPair> replaced) {
  runs_ = std::move(runs);
  replaced_ = std::move(replaced);
  std::ranges::stable_sort(runs_, {}, &Run::left);
  run_index_ = {runs_, &Run::left};
}

void Correspondence::mark_changed(bool on_left, std::uint64_t address, std::uint64_t size) {
  if (size > 0) (on_left ? changed_.left : changed_.right)[address] = address + size;
}

bool Correspondence::anything_moved() const {
  return !replaced_.empty() || std::ranges::any_of(runs_, [](const Run& run) { return run.left != run.right; });
}

bool Correspondence::is_changed(bool on_left, std::uint64_t address) const {
  const auto& ranges = on_left ? changed_.left : changed_.right;
  const auto after = ranges.upper_bound(address);
  return after != ranges.begin() && address < std::prev(after)->second;
}

std::optional<std::uint64_t> Correspondence::map(std::uint64_t address) const {
  const std::size_t count = run_index_.up_to(address);
  if (count == 0) return std::nullopt;
  const Run& run = runs_[count - 1];
  return address - run.left < run.size ? std::optional(run.right + (address - run.left)) : std::nullopt;
}

/// Symbols such as `_end` mark where a section or function stops, and so point at nothing.
bool Correspondence::same_end(std::uint64_t a, std::uint64_t b) const {
  // The same address may be that of the first thing in the next section. If that has moved, it may be what is meant.
  const Sides<const LoadedSection*> homes{left.program.section_at(a), right.program.section_at(b)};
  if (homes.left != nullptr && homes.right != nullptr && homes.left->name == homes.right->name &&
      a == homes.left->address && map(a).value_or(b) != b)
    return false;
  const bool is_outside = homes.left == nullptr && homes.right == nullptr;
  const LoadedSection* left_section = section_before(left.program, a);
  const LoadedSection* right_section = section_before(right.program, b);
  if (left_section == nullptr || right_section == nullptr) return left_section == right_section && a == b && is_outside;
  if (left_section->name != right_section->name) return false;
  if (a >= left_section->end() && b >= right_section->end()) {
    // What follows a section may be the start of a function, and then a call to it is no end.
    if (left.function_at(a) != nullptr && right.function_at(b) != nullptr) return false;
    const std::size_t word = left.program.word_size;
    return (a - left_section->end() == b - right_section->end() && (is_outside || a == left_section->end())) ||
           (a == align_up(left_section->end(), word) && b == align_up(right_section->end(), word));
  }
  // `__FRAME_END__` is the last word of its table.
  if (left_section->role == LoadedSection::Role::table)
    return left_section->end() - a == 4 && right_section->end() - b == 4;
  const Function* function = left.function_at(a - 1);
  return function != nullptr && function->partner != nullptr && a == function->end() && b == function->partner->end() &&
         (left.function_at(a) == nullptr || right.function_at(b) == nullptr);
}

bool Correspondence::same_place(std::uint64_t a, std::uint64_t b) const {
  if (map(a) == b || replaced_.contains({a, b})) return true;
  if (left.without_mode(a) != a && right.without_mode(b) != b && map(a - 1) == b - 1) return true;
  return (merged_.contains(left.program.section_at(a)) && same_tail(a, b)) || same_end(a, b);
}

/// A string can be a tail on one side only. The empty one always finds a string to end, and any zero would look like
/// it.
bool Correspondence::same_tail(std::uint64_t a, std::uint64_t b) const {
  const Sides<bool> is_tail{tails_.left->contains(a), tails_.right->contains(b)};
  const std::optional<std::string_view> text = is_tail.left || is_tail.right ? left.string_at(a) : std::nullopt;
  return text && text == right.string_at(b) && (!text->empty() || is_tail.left == is_tail.right);
}

bool Correspondence::has_tail(std::uint64_t a, std::uint64_t b) const {
  return tails_.left->contains(a) || tails_.right->contains(b);
}

bool Correspondence::same(std::uint64_t a, std::uint64_t b) const {
  return (a == left.program.global_pointer && b == right.program.global_pointer) || same_object(a, b);
}

bool Correspondence::same_object(std::uint64_t a, std::uint64_t b) const {
  const Fixup* left_slot = left.slot_at(a);
  const Fixup* right_slot = right.slot_at(b);
  if (left_slot == nullptr || right_slot == nullptr) return left_slot == right_slot ? same_place(a, b) : same_end(a, b);
  // Until it is bound, a named slot leads back to its stub. The table of slots checks that.
  return same_fields(*left_slot, *right_slot) &&
         (!left_slot->symbol.empty() || !left_slot->target || same_place(*left_slot->target, *right_slot->target));
}

bool Correspondence::same(const Fixup& a, const Fixup& b) const {
  if (!same_fields(a, b)) return false;
  if (!a.target || same(*a.target, *b.target)) return true;
  // What keeps its value may be a mere number. By chance, hardly any is the start of a function on both sides.
  return a.type == guessed_pointer && a.target == b.target &&
         !(starts_function(left, *a.target) && starts_function(right, *b.target));
}

bool Correspondence::same(const Reference& a, const Reference& b) const {
  if (a.mask != b.mask || (a.fixup == nullptr) != (b.fixup == nullptr)) return false;
  if (a.fixup != nullptr && !same_fields(*a.fixup, *b.fixup)) return false;
  if (a.use == Operand::Use::guess && a.target == b.target) return true;
  return !a.target || (a.use == Operand::Use::base ? same(*a.target, *b.target) : same_object(*a.target, *b.target));
}

}  // namespace diffcause
