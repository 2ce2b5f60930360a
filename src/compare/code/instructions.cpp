#include "compare/code/instructions.h"

#include <algorithm>

namespace diffcause {

Instructions::Instructions(const Function& function)
    : bytes_(function.bytes), shape_(function.shape()), starts_(function.starts.list()) {
  references_.reserve(function.references.size());
  references_before_.reserve(size() + 1);
  for (const Reference& reference : function.references.all()) {
    while (references_before_.size() <= size() && start(references_before_.size()) <= reference.offset)
      references_before_.push_back(references_.size());
    references_.push_back(reference);
  }
  references_before_.resize(size() + 1, references_.size());
}

std::size_t Instructions::index_at(std::uint64_t offset) const {
  return std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
}

}  // namespace diffcause
