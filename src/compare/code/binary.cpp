#include "compare/code/binary.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compare/code/text_bytes.h"
#include "formats/code/demangle.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_string = 4 * kibibyte;
constexpr std::size_t longest_quote = 72;

std::string with_offset(std::string_view name, std::uint64_t offset) {
  return offset == 0 ? std::string(name) : fmt::format("{}{:+#x}", name, static_cast<std::int64_t>(offset));
}

template <typename Item>
std::span<const Item> between(const std::vector<Item>& items, const AddressIndex& index, std::uint64_t begin,
                              std::uint64_t end) {
  const std::size_t first = index.below(begin);
  return std::span(items).subspan(first, std::max(first, index.below(end)) - first);
}

}  // namespace

Binary::Binary(const Program& source, Extent extent) : program(source), details(source.details(extent)) {
  for (Landmark& landmark : details.landmarks) landmark.name = abbreviated(std::move(landmark.name));
  std::ranges::stable_sort(details.landmarks, {}, &Landmark::address);
  if (!std::ranges::is_sorted(details.fixups, {}, &Fixup::address))
    std::ranges::stable_sort(details.fixups, {}, &Fixup::address);
  fixup_index_ = {details.fixups, &Fixup::address};
}

void Binary::set_functions(std::vector<Function> all) {
  functions = std::move(all);
  function_index_ = {functions, &Function::address};
}

void Binary::set_pointers(std::vector<Pointer> all) {
  pointers = std::move(all);
  pointer_index_ = {pointers, &Fixup::address};
}

std::span<const Fixup> Binary::fixups_in(std::uint64_t begin, std::uint64_t end) const {
  return between(details.fixups, fixup_index_, begin, end);
}

std::span<const Pointer> Binary::pointers_in(std::uint64_t begin, std::uint64_t end) const {
  return between(pointers, pointer_index_, begin, end);
}

Function* Binary::function_at(std::uint64_t address) {
  return std::as_const(*this).function_at(address) != nullptr ? &functions[function_index_.up_to(address) - 1]
                                                              : nullptr;
}

const Function* Binary::function_at(std::uint64_t address) const {
  const std::size_t count = function_index_.up_to(address);
  return count > 0 && functions[count - 1].contains(address) ? &functions[count - 1] : nullptr;
}

std::uint64_t Binary::without_mode(std::uint64_t address) const {
  return program.machine == Machine::arm && address % 2 != 0 && function_at(address) != nullptr ? address - 1 : address;
}

const Landmark* Binary::object_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(details.landmarks, address, {}, &Landmark::address);
  if (after == details.landmarks.begin()) return nullptr;
  const Landmark& object = *std::prev(after);
  return !object.name.empty() && address - object.address < std::max<std::uint64_t>(object.size, 1) ? &object : nullptr;
}

const Fixup* Binary::slot_at(std::uint64_t address) const {
  const LoadedSection* section = program.section_at(address);
  if (section == nullptr || section->role != LoadedSection::Role::slots) return nullptr;
  const std::span<const Fixup> found = fixups_in(address, address + 1);
  return found.empty() ? nullptr : &found.front();
}

std::optional<std::string_view> Binary::string_at(std::uint64_t address) const {
  const LoadedSection* section = program.section_at(address);
  if (section == nullptr || !section->holds_constants()) return std::nullopt;
  const std::string_view rest = section->bytes.view().substr(address - section->address, longest_string);
  const std::size_t size = rest.find('\0');
  if (size == std::string_view::npos) return std::nullopt;
  const std::string_view text = rest.substr(0, size);
  // A few bytes of a number can be well-formed UTF-8 by chance.
  if (!std::ranges::all_of(text, is_ascii_text) && (size < program.word_size || !reads_as_text(text)))
    return std::nullopt;
  // A low address can read as a few letters and a NUL.
  const std::span<const Fixup> pointer =
      size < program.word_size ? fixups_in(address, address + 1) : std::span<const Fixup>();
  return pointer.empty() ? std::optional(text) : std::nullopt;
}

bool Binary::is_inside_string(std::uint64_t address) const {
  const std::optional<std::string_view> longer = string_at(address - 1);
  if (!longer || longer->empty()) return false;
  // The last byte of a pointer or of a jump table can look like a letter.
  const std::span<const Pointer> before = pointers_in(address - std::min<std::uint64_t>(address, 8), address);
  return before.empty() || before.back().get().address + before.back().get().size < address;
}

std::string Binary::name_of(std::uint64_t address) const {
  if (const Function* function = function_at(address))
    return with_offset(title_of(*function), without_mode(address) - function->address);
  if (const Fixup* slot = slot_at(address);
      slot != nullptr && !(slot->symbol.empty() && slot->target && slot_at(*slot->target) != nullptr)) {
    return name_of(*slot) + "@got";
  }
  if (const std::optional<std::string_view> text = string_at(address); text && text->size() > 1) {
    return fmt::format("\"{}\"{}", escape_bytes(text->substr(0, longest_quote)),
                       text->size() > longest_quote ? "..." : "");
  }
  if (const Landmark* object = object_at(address))
    return with_offset(demangle(object->name), address - object->address);
  const LoadedSection* section = program.section_at(address);
  return section != nullptr ? with_offset(section->name, address - section->address) : fmt::format("{:#x}", address);
}

std::string Binary::name_of(const Fixup& fixup) const {
  return fixup.symbol.empty() && fixup.target ? name_of(*fixup.target)
                                              : with_offset(demangle(fixup.bare_symbol()), fixup.addend);
}

}  // namespace diffcause
