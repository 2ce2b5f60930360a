#include "formats/golang/revision.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "formats/golang/pointers.h"
#include "io/errors.h"

namespace diffcause::golang {
namespace {

using Role = LoadedSection::Role;

constexpr std::uint32_t pointer_type = own_fixup_types;
constexpr std::uint32_t offset_type = own_fixup_types - 1;
constexpr std::uint32_t number_type = own_fixup_types - 2;

std::vector<LoadedSection>::iterator holder_of(Program& program, std::uint64_t address, std::uint64_t size) {
  const auto found = std::ranges::find_if(program.sections, [&](const LoadedSection& section) {
    return contains({section.address, section.address + section.bytes.size()}, address) &&
           size <= section.end() - address && (section.role == Role::data || section.role == Role::code);
  });
  if (found == program.sections.end()) throw BadInput("two of them overlap, or one lies outside the sections");
  return found;
}

LoadedSection part_of(LoadedSection whole, std::string name, Range range) {
  whole.name = std::move(name);
  whole.bytes = whole.bytes.slice(range.begin - whole.address, range.size());
  whole.address = range.begin;
  whole.size = range.size();
  return whole;
}

}  // namespace

Revision::Revision(const Memory& memory, ProgramDetails original)
    : details(std::move(original)), memory_(memory), program_(std::make_shared<Program>(memory.program)) {}

void Revision::cut_out(const std::string& name, std::uint64_t address, std::uint64_t size, std::uint64_t alignment) {
  if (size == 0) return;
  accounted_.push_back({address, address + size});
  const auto holder = holder_of(*program_, address, size);
  const Bytes padding =
      holder->bytes.clamp(address + size - holder->address, align_up(address + size, alignment) - address - size);
  const std::uint64_t end = address + size + (padding.all_zero() ? padding.size() : 0);
  const std::string& stem = memory_.program.section_at(address)->name;
  std::vector parts{part_of(*holder, holder->name, {holder->address, address}),
                    part_of(*holder, name, {address, address + size}),
                    part_of(*holder, fmt::format("{}, after the {}", stem, name), {end, holder->end()})};
  parts[1].role = Role::table;
  // What follows starts with as much padding as the table happens to leave.
  if (parts[2].size < holder->alignment && parts[2].bytes.all_zero()) parts.pop_back();
  if (parts[0].size == 0) parts.erase(parts.begin());
  program_->sections.insert(program_->sections.erase(holder), parts.begin(), parts.end());
}

void Revision::blank(std::string name, std::uint64_t address, std::uint64_t size) {
  LoadedSection& section = *holder_of(*program_, address, size);
  if (section.role != Role::data) throw BadInput("one of them lies in code");
  std::string bytes(section.bytes.view());
  bytes.replace(address - section.address, size, size, '\0');
  section.bytes = Bytes(std::move(bytes));
  details.landmarks.push_back(
      {.name = std::move(name), .type = Landmark::Type::data, .address = address, .size = size, .is_blank = true});
  accounted_.push_back({address, address + size});
}

bool Revision::is_guess(const Fixup& fixup) const {
  const LoadedSection* section = memory_.program.is_fixed ? memory_.program.section_at(fixup.address) : nullptr;
  return section != nullptr && section->role == Role::data && fixup.symbol.empty() && fixup.target &&
         fixup.size == memory_.word_size && fixup.target == memory_.program.number_at(fixup.address, fixup.size);
}

void Revision::add_pointer(std::uint64_t address) {
  if (const Fixup* known = memory_.fixup_at(address); known != nullptr && !is_guess(*known)) return;
  added_.push_back({.address = address,
                    .size = static_cast<std::uint8_t>(memory_.word_size),
                    .type = pointer_type,
                    .target = memory_.word(address)});
}

void Revision::add_offset(std::uint64_t address, std::uint64_t target) {
  added_.push_back({.address = address, .size = 4, .type = offset_type, .target = target});
}

void Revision::add_number(std::uint64_t address, std::size_t size, std::string meaning) {
  added_.push_back(
      {.address = address, .size = static_cast<std::uint8_t>(size), .type = number_type, .symbol = std::move(meaning)});
}

void Revision::guess_pointers(const Module& module, Range types) {
  const Fixup* first = memory_.fixup_at(module.address);
  if (first != nullptr && !is_guess(*first)) return;
  std::erase_if(details.fixups, [this](const Fixup& fixup) { return is_guess(fixup); });
  // On 64-bit machines, Go spells each address in code as a distance.
  if (memory_.word_size == 8) program_->relative_code = module.text;

  const std::size_t word = memory_.word_size;
  std::vector<std::uint64_t> known;
  known.reserve(added_.size());
  for (const Fixup& fixup : added_) known.push_back(fixup.address - fixup.address % word);
  std::ranges::sort(known);
  const PointerTest test(memory_, module, types, details.landmarks);
  for (const LoadedSection& section : program_->sections) {
    const std::uint64_t start = align_up(section.address, word);
    Reader words(section.bytes.clamp(start - section.address, section.size), program_->byte_order);
    for (std::uint64_t address = start; section.role == Role::data && words.remaining() >= word; address += word) {
      const std::uint64_t value = words.number(word);
      if (program_->section_at(value) != nullptr && !std::ranges::binary_search(known, address) &&
          test.may_be_pointer(address, value))
        add_pointer(address);
    }
  }
}

/// ELF gives the size of a symbol. That of a table, or of a blank, says nothing of its own.
void Revision::settle_symbol_sizes() {
  for (AddressTable& table : details.tables) {
    for (AddressTable::Row& row : table.rows) {
      if (row.addresses.size() != 1) continue;
      const auto part = std::ranges::find(accounted_, row.addresses.front(), &Range::begin);
      if (part != accounted_.end() && row.dependent == fmt::format("{} bytes", part->size()))
        row.dependent = "all of it";
    }
  }
}

std::shared_ptr<const Program> Revision::finish() {
  settle_symbol_sizes();
  // A change inside these can leave all sections in place, and must still be compared as a shift is.
  for (const Range& part : accounted_)
    program_->placement.push_back(XXH3_64bits(memory_.bytes(part.begin, part.size()).view().data(), part.size()));

  std::ranges::stable_sort(added_, {}, &Fixup::address);
  const auto repeats = std::ranges::unique(added_, {}, &Fixup::address);
  added_.erase(repeats.begin(), repeats.end());
  const auto middle =
      details.fixups.insert(details.fixups.end(), std::move_iterator(added_.begin()), std::move_iterator(added_.end()));
  std::ranges::inplace_merge(details.fixups, middle, {}, &Fixup::address);
  program_->details = [all = std::make_shared<const ProgramDetails>(std::move(details))](Extent) { return *all; };
  return program_;
}

}  // namespace diffcause::golang
