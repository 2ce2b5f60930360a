#include "compare/code/function.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "formats/code/demangle.h"

namespace diffcause {

void References::add(const Reference& reference) {
  const auto distance = static_cast<std::int64_t>(reference.target.value_or(0) - origin_);
  const bool is_usual = reference.fixup == nullptr && reference.target && std::in_range<std::int32_t>(distance) &&
                        std::in_range<std::uint32_t>(reference.mask);
  packed_.push_back({.offset = reference.offset,
                     .use = static_cast<std::uint32_t>(reference.use),
                     .is_unusual = is_usual ? 0U : 1U,
                     .mask = static_cast<std::uint32_t>(reference.mask),
                     .value = static_cast<std::int32_t>(is_usual ? distance : std::ssize(unusual_))});
  if (!is_usual) unusual_.push_back(reference);
}

std::size_t References::count_below(std::uint32_t offset) const {
  return std::ranges::partition_point(packed_, [offset](const Packed& packed) { return packed.offset < offset; }) -
         packed_.begin();
}

Starts::Starts(std::span<const std::uint32_t> offsets)
    : words_(offsets.empty() ? 0 : offsets.back() / word_bits + 1), count_(offsets.size()) {
  for (const std::uint32_t offset : offsets) words_[offset / word_bits] |= std::uint64_t{1} << offset % word_bits;
}

std::vector<std::uint32_t> Starts::list() const {
  std::vector<std::uint32_t> offsets;
  offsets.reserve(count_);
  for (std::size_t i = 0; i < words_.size(); ++i) {
    for (std::uint64_t word = words_[i]; word != 0; word &= word - 1)
      offsets.push_back(i * word_bits + std::countr_zero(word));
  }
  return offsets;
}

std::string Function::shape() const {
  std::string cleared(bytes);
  const std::span<char> all(cleared);
  for (const Reference& reference : references.all()) {
    std::size_t at = reference.offset;
    for (std::uint64_t mask = reference.mask; mask != 0 && at < all.size(); mask >>= 8U, ++at)
      all[at] = static_cast<char>(all[at] & ~mask);
  }
  return cleared;
}

bool have_same_shape(const Function& left, const Function& right) {
  return left.shape_hash == right.shape_hash && left.shape() == right.shape();
}

std::string title_of(const Function& function) {
  if (function.name.empty()) return fmt::format("{:#x}", function.address);
  const std::size_t at = std::min(function.name.find('@'), function.name.size());
  return demangle(function.name.substr(0, at)) + (function.is_stub ? "@plt" : "");
}

}  // namespace diffcause
