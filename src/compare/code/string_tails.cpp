#include "compare/code/string_tails.h"

#include <algorithm>

namespace diffcause {

StringTails::StringTails(const Binary& binary) : binary_(binary) {
  for (const LoadedSection& section : binary.program.sections) {
    if (section.holds_constants()) is_used_[&section].resize(section.bytes.size());
  }
  for (const Function& function : binary.functions) {
    for (const Reference& reference : function.references.all()) {
      if (reference.use != Operand::Use::jump && reference.use != Operand::Use::call && reference.target)
        note_use(*reference.target);
    }
  }
  for (const Fixup& pointer : binary.pointers) {
    if (pointer.target) note_use(*pointer.target);
  }
}

void StringTails::note_use(std::uint64_t address) {
  const auto found = is_used_.find(binary_.program.section_at(address));
  if (found != is_used_.end()) found->second.at(address - found->first->address) = true;
}

bool StringTails::contains(std::uint64_t address) const {
  constexpr std::size_t longest_number = 8;
  constexpr std::size_t longest_character = 4;
  if (!binary_.is_inside_string(address)) return false;
  const auto& [section, is_used] = *is_used_.find(binary_.program.section_at(address - 1));
  const std::size_t offset = address - section->address;
  for (std::size_t back = 1; back <= std::min(offset, longest_number + longest_character); ++back) {
    const bool may_start_host = is_used[offset - back] || back > longest_number;
    if (may_start_host && binary_.string_at(address - back).value_or("").size() >= back) return true;
  }
  return false;
}

}  // namespace diffcause
