#include "compare/code/known_targets.h"

#include <algorithm>
#include <utility>

namespace diffcause {

bool starts_function(const Binary& binary, std::uint64_t address) {
  const Function* function = binary.function_at(address);
  return function != nullptr && function->address == binary.without_mode(address);
}

bool starts_string(const Binary& binary, std::uint64_t address) {
  return binary.string_at(address).value_or("").size() > 3 && !binary.is_inside_string(address);
}

KnownTargets::KnownTargets(const Binary& binary, std::vector<std::uint64_t> further)
    : binary_(binary), referred_to_(std::move(further)) {
  for (const Function& function : binary.functions) {
    for (const Reference& reference : function.references.all()) {
      if (reference.use == Operand::Use::data && reference.target) referred_to_.push_back(*reference.target);
    }
  }
  std::ranges::sort(referred_to_);
}

bool KnownTargets::contains(std::uint64_t address) const {
  const Landmark* object = binary_.object_at(address);
  return (object != nullptr && object->address == address) || starts_function(binary_, address) ||
         starts_string(binary_, address) || std::ranges::binary_search(referred_to_, address);
}

}  // namespace diffcause
