#include "compare/failures.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

namespace diffcause {

bool survive(Difference& node, const std::function<void()>& work) {
  std::string why;
  try {
    work();
    return true;
  } catch (const LimitReached& limit) {
    why = limit.what();
  } catch (const std::bad_alloc&) {
    why = "Not compared further: out of memory.";
  } catch (const std::exception& error) {
    if (is_full_disk(error)) throw;
    why = fmt::format("Not compared further: {}.", error.what());
  }
  if (std::ranges::find(node.gaps, why) == node.gaps.end()) node.note_gap(why);
  return false;
}

bool note_damage(const Sides<std::string>& damage, Difference& node) {
  if (damage.left == damage.right) {
    if (!damage.left.empty()) node.note_gap(fmt::format("Damaged on both sides: {}.", damage.left));
  } else {
    if (!damage.left.empty()) node.note_gap(fmt::format("Damaged on the left side: {}.", damage.left));
    if (!damage.right.empty()) node.note_gap(fmt::format("Damaged on the right side: {}.", damage.right));
  }
  return !damage.left.empty() || !damage.right.empty();
}

}  // namespace diffcause
