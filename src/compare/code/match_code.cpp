#include "compare/code/match_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "diff/sequence_diff.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

/// Each instruction's shape, and whom it calls: calls are what a reader finds the way by. The keys lie in `text`.
std::vector<std::string_view> instruction_keys(const Binary& binary, const Instructions& instructions, bool on_left,
                                               std::string& text) {
  std::vector<std::size_t> ends;
  ends.reserve(instructions.size());
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    text += instructions.shape(i);
    for (const Reference& reference : instructions.references(i)) {
      if (reference.fixup != nullptr) text += reference.fixup->symbol.view();
      const Function* callee =
          reference.use == Operand::Use::call && reference.target ? binary.function_at(*reference.target) : nullptr;
      if (callee != nullptr && callee->partner != nullptr)
        text += fmt::format_int((on_left ? callee : callee->partner)->address).c_str();
    }
    ends.push_back(text.size());
  }
  std::vector<std::string_view> keys;
  keys.reserve(ends.size());
  for (std::size_t start = 0; const std::size_t end : ends)
    keys.push_back(std::string_view(text).substr(0, end).substr(std::exchange(start, end)));
  return keys;
}

/// Assembly by hand keeps constants among its code. Read as instructions, they seem to jump to all sorts of places.
bool is_table(const Binary& binary, const Function& function) {
  const auto leads_nowhere = [&binary](const Reference& reference) {
    if (reference.fixup != nullptr || reference.use == Operand::Use::data || reference.use == Operand::Use::base)
      return false;
    const Function* target = binary.function_at(*reference.target);
    return target == nullptr || target->is_mid_instruction(*reference.target);
  };
  const bool has_junk = binary.program.machine == Machine::x86 && !function.data_starts.empty();
  return (function.is_data || function.is_open_ended) &&
         std::ranges::none_of(function.references.all(), &Reference::fixup) &&
         (has_junk || std::ranges::any_of(function.references.all(), leads_nowhere));
}

bool is_in_step(const Function& function) {
  return function.is_shaped_like_partner && function.starts == function.partner->starts;
}

/// The edits between a function and its partner, in bytes.
std::vector<Edit> edits_of(const Function& function, const Sides<const Binary*>& binaries, const Deadline& deadline) {
  if (is_in_step(function)) return {};
  const Instructions left(function);
  const Instructions right(*function.partner);
  std::vector<Edit> edits = align_instructions(function, {&left, &right}, binaries, deadline);
  for (Edit& edit : edits) {
    edit = {{left.start(edit.left.begin), left.start(edit.left.end)},
            {right.start(edit.right.begin), right.start(edit.right.end)}};
  }
  return edits;
}

}  // namespace

std::vector<Edit> align_instructions(const Function& function, const Sides<const Instructions*>& instructions,
                                     const Sides<const Binary*>& binaries, const Deadline& deadline) {
  if (is_in_step(function)) return {};
  Sides<std::string> texts;
  return diff_sequences(instruction_keys(*binaries.left, *instructions.left, true, texts.left),
                        instruction_keys(*binaries.right, *instructions.right, false, texts.right), deadline,
                        Patience::little);
}

std::vector<Run> match_code(const Binary& left, const Binary& right, const Deadline& deadline) {
  std::vector<std::vector<Run>> each(left.functions.size());
  for_each_index(each.size(), [&](std::size_t i) {
    const Function& function = left.functions[i];
    if (function.partner == nullptr) return;
    const std::vector<Edit> edits = edits_of(function, {&left, &right}, deadline);
    std::vector<Run>& runs = each[i];
    add_runs(edits, {function.address, function.partner->address}, function.bytes.size(), runs);
    // Whatever became of its first instruction, a call to the function is a call to its partner.
    if (!runs.empty() && runs.front().left == function.address) {
      if (runs.front().right == function.partner->address) return;
      runs.front() = {runs.front().left + 1, runs.front().right + 1, runs.front().size - 1};
    }
    runs.insert(runs.begin(), {function.address, function.partner->address, 1});
  });
  std::vector<Run> runs;
  for (const std::vector<Run>& some : each) runs.insert(runs.end(), some.begin(), some.end());
  return runs;
}

bool is_unchanged(const Function& function, const Correspondence& places) {
  const Function& partner = *function.partner;
  if (is_table(places.left, function) && function.bytes == partner.bytes && is_table(places.right, partner))
    return true;
  return function.is_shaped_like_partner && function.is_thumb == partner.is_thumb &&
         std::ranges::equal(function.references.all(), partner.references.all(),
                            [&](const Reference& a, const Reference& b) {
                              const bool is_plain_label = a.fixup == nullptr && b.fixup == nullptr &&
                                                          a.mask == b.mask && function.contains(*a.target) &&
                                                          *a.target - function.address == *b.target - partner.address;
                              return a.offset == b.offset && (is_plain_label || places.same(a, b));
                            });
}

}  // namespace diffcause
