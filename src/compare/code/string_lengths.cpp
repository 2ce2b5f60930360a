#include "compare/code/string_lengths.h"

#include <algorithm>

#include "compare/code/instructions.h"
#include "compare/code/text_bytes.h"
#include "formats/code/constants.h"

namespace diffcause {
namespace {

constexpr std::uint64_t shortest_string = 4;
constexpr std::uint64_t longest_string = 64 * kibibyte;
// A length is set up within this many instructions of its address.
constexpr std::size_t farthest_address = 24;

/// The data from `address` to the end of its section.
std::string_view data_from(const Binary& binary, std::uint64_t address) {
  const LoadedSection* section = binary.program.section_at(address);
  if (section == nullptr || section->role != LoadedSection::Role::data || section->bytes.empty()) return {};
  return section->bytes.view().substr(address - section->address);
}

/// The string that an instruction near `index` refers to, and whose lengths are `size`. A call ends the search, since
/// what lies beyond it belongs to another statement.
std::optional<SizedString> string_near(const Binary& left, const Binary& right, const Sides<Instructions>& code,
                                       std::size_t index, Sides<std::uint64_t> size) {
  for (const std::size_t step : {std::size_t{1}, SIZE_MAX}) {
    std::size_t at = index + step;
    for (std::size_t count = 0; count < farthest_address && at < code.left.size(); ++count, at += step) {
      const Sides<std::span<const Reference>> references{code.left.references(at), code.right.references(at)};
      if (references.left.empty() || references.right.empty()) continue;
      const Reference& a = references.left.front();
      const Reference& b = references.right.front();
      if (a.use == Operand::Use::call) break;
      if (!a.target || !b.target) continue;
      if (const auto string = as_sized_string(left, right, {*a.target, *b.target}, size)) return string;
    }
  }
  return std::nullopt;
}

/// Tells whether every instruction that differs holds a length.
bool add_lengths(const Binary& left, const Binary& right, const Function& function, std::vector<SizedString>& strings) {
  bool are_all = true;
  const Sides<Instructions> code{Instructions(function), Instructions(*function.partner)};
  for (std::size_t i = 0; i < code.left.size(); ++i) {
    const Sides<std::string_view> instruction{code.left.shape(i), code.right.shape(i)};
    if (instruction.left == instruction.right) continue;
    const std::optional<Constant> a = constant_in(left.program, instruction.left, function.is_thumb);
    const std::optional<Constant> b = constant_in(right.program, instruction.right, function.is_thumb);
    const std::optional<SizedString> string =
        a && b && a->rest == b->rest ? string_near(left, right, code, i, {a->value, b->value}) : std::nullopt;
    if (string) strings.push_back(*string);
    are_all = are_all && string;
  }
  return are_all;
}

}  // namespace

bool are_lengths_of_text(Sides<std::string_view> data, Sides<std::uint64_t> size) {
  constexpr std::size_t least_shared = 3;
  const std::uint64_t longer = std::max(size.left, size.right);
  if (size.left == size.right || std::min(size.left, size.right) < shortest_string || longer > longest_string ||
      size.left > data.left.size() || size.right > data.right.size() ||
      data.left.substr(0, longer) == data.right.substr(0, longer))
    return false;
  const Sides<std::string_view> text{data.left.substr(0, size.left), data.right.substr(0, size.right)};
  if (!reads_as_text(text.left) || !reads_as_text(text.right)) return false;

  // Both numbers must lead to the same place: after a common ending, or before the same next thing.
  const auto next_after = [](std::string_view bytes, std::size_t end) {
    constexpr std::size_t widest_padding = 64;
    return trim(bytes.substr(end, widest_padding), {"\0", 1}).substr(0, least_shared);
  };
  const auto is_ended = [](std::string_view bytes, std::size_t end) { return end == bytes.size() || bytes[end] == 0; };
  return common_suffix_size(text.left, text.right) >= least_shared ||
         (is_ended(data.left, size.left) && is_ended(data.right, size.right)) ||
         next_after(data.left, size.left) == next_after(data.right, size.right);
}

std::optional<SizedString> as_sized_string(const Binary& left, const Binary& right, Sides<std::uint64_t> address,
                                           Sides<std::uint64_t> number) {
  const Sides<std::string_view> data{data_from(left, address.left), data_from(right, address.right)};
  if (are_lengths_of_text(data, number)) return SizedString{address, number};
  // `sizeof` counts the NUL.
  const Sides<std::uint64_t> less{number.left - 1, number.right - 1};
  if (are_lengths_of_text(data, less) && data.left.substr(less.left).starts_with('\0') &&
      data.right.substr(less.right).starts_with('\0'))
    return SizedString{address, less};
  // Rust passes a format without arguments with twice its length, plus one.
  const Sides<std::uint64_t> half{number.left / 2, number.right / 2};
  if (number.left % 2 == 1 && number.right % 2 == 1 && are_lengths_of_text(data, half))
    return SizedString{address, half};
  return std::nullopt;
}

std::vector<SizedString> find_lengths_in_code(Binary& left, const Binary& right) {
  std::vector<SizedString> all;
  for (Function& function : left.functions) {
    const Function* partner = function.partner;
    if (partner == nullptr || function.is_shaped_like_partner || function.starts != partner->starts ||
        function.bytes.size() != partner->bytes.size())
      continue;
    function.is_shaped_like_partner = add_lengths(left, right, function, all);
  }
  return all;
}

}  // namespace diffcause
