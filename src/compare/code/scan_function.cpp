#include "compare/code/scan_function.h"

#include <xxhash.h>

#include <algorithm>

namespace diffcause {
namespace {

bool is_zero(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }

bool is_blank(std::string_view bytes, std::uint64_t mask) {
  for (; mask != 0 && !bytes.empty(); mask >>= 8U, bytes.remove_prefix(1)) {
    if ((static_cast<std::uint8_t>(bytes.front()) & mask) != 0) return false;
  }
  return true;
}

/// These machines load programs so low that many constants look like addresses. No address leads into the middle of
/// another function, or between sections.
bool is_mere_number(const Binary& binary, const Function& function, const Operand& operand) {
  const Machine machine = binary.program.machine;
  if (!binary.program.is_fixed || (machine != Machine::arm && machine != Machine::riscv) ||
      operand.use != Operand::Use::data || function.contains(operand.target))
    return false;
  const LoadedSection* section = binary.program.section_at(operand.target);
  if (section == nullptr)
    return binary.program.section_at(operand.target - 1) == nullptr && operand.target != binary.program.global_pointer;
  const Landmark* object = binary.object_at(operand.target);
  return object != nullptr && object->type == Landmark::Type::function && operand.target - object->address > 1;
}

/// Position-independent code cannot refer to anything outside its file, so this is a table that reads as code.
bool is_far_outside(const Program& program, const Operand& operand) {
  return !program.is_fixed && program.links.empty() && operand.target > program.sections.back().end() + mebibyte;
}

/// `spelt` is what the instruction's own bits say at the place of the fixup, if anything.
Reference reference_of(const Program& program, const Function& function, const Fixup& fixup, const Operand* spelt,
                       std::span<const std::uint32_t> starts) {
  const auto offset = static_cast<std::uint32_t>(fixup.address - function.address);
  Reference reference{offset, spelt != nullptr ? spelt->use : Operand::Use::data,
                      fixup.size == 0 ? 0 : UINT64_MAX >> (64 - 8 * fixup.size), fixup.target, &fixup};
  // A field that is left blank for the linker is where the name gets printed.
  if (spelt != nullptr && fixup.size == 0 && is_blank(function.bytes.substr(offset), spelt->mask))
    reference.mask = spelt->mask;
  if (!fixup.is_distance || !reference.target) return reference;
  if (program.machine == Machine::x86) {
    const auto next = std::ranges::upper_bound(starts, offset);
    *reference.target += (next != starts.end() ? *next : function.bytes.size()) - offset;
  } else if (program.machine == Machine::arm && spelt != nullptr) {
    // A literal counts from the instruction that adds pc to it.
    *reference.target +=
        ((spelt->target - program.number_at(fixup.address, 4).value_or(0)) & UINT32_MAX) - fixup.address;
  }
  return reference;
}

/// Merges the operands with the fixups, each of which takes the place of an operand at its offset.
References references_of(const Binary& binary, const Function& function, const Scan& found) {
  const std::span<const Fixup> fixups = binary.fixups_in(function.address, function.end());
  References references(function.address, std::max(found.operands.size(), fixups.size()));
  auto operand = found.operands.begin();
  const auto add_operands_below = [&](std::uint64_t end) {
    for (; operand != found.operands.end() && operand->offset < end; ++operand)
      references.add({operand->offset, operand->use, operand->mask, operand->target});
  };
  const Operand* spelt = nullptr;
  for (const Fixup& fixup : fixups) {
    const std::uint64_t offset = fixup.address - function.address;
    add_operands_below(offset);
    if (spelt == nullptr || spelt->offset != offset)
      spelt = operand != found.operands.end() && operand->offset == offset ? &*operand++ : nullptr;
    add_operands_below(offset + 1);
    references.add(reference_of(binary.program, function, fixup, spelt, found.starts));
  }
  add_operands_below(UINT64_MAX);
  return references;
}

void drop_padding(const Program& program, Function& function, std::vector<std::uint32_t>& starts) {
  const References& references = function.references;
  std::size_t least_size = references.empty() ? 0 : references[references.size() - 1].offset + 1;
  // A literal of zero is no padding.
  for (std::size_t i = 0; program.machine == Machine::arm && i < references.size(); ++i) {
    const Reference reference = references[i];
    if (reference.use == Operand::Use::data && reference.target && function.contains(*reference.target))
      least_size = std::max(least_size, *reference.target - function.address + 1);
  }
  const auto last = [&] { return function.bytes.substr(starts.back()); };
  // On x86, zeros or fillers but not both: a damaged filler can read as a shorter one and some zeros.
  const bool zeros = program.machine == Machine::x86 && !starts.empty() && is_zero(last());
  while (!starts.empty() && starts.back() >= least_size && (zeros ? is_zero(last()) : is_padding(program, last()))) {
    function.bytes = function.bytes.substr(0, starts.back());
    starts.pop_back();
  }
}

void finish(const Program& program, Function& function, std::vector<std::uint32_t> starts) {
  if (function.is_open_ended) drop_padding(program, function, starts);
  function.starts = Starts(starts);
  const std::string shape = function.shape();
  function.shape_hash = XXH3_64bits(shape.data(), shape.size());
}

}  // namespace

bool is_padding(const Program& program, std::string_view instruction) {
  return is_filler(program, instruction) || (program.machine != Machine::x86 && is_zero(instruction));
}

void scan_function(const Binary& binary, Function& function) {
  Scan found = scan({binary.program, Bytes(nullptr, function.bytes), function.address, function.is_thumb});
  function.data_starts = std::move(found.data_starts);
  // On x86, bytes that cannot be decoded put the decoder out of step for what follows.
  function.may_hide_address =
      found.has_loose_address || (binary.program.machine == Machine::x86 && !function.is_open_ended &&
                                  !function.is_data && !function.data_starts.empty());
  std::erase_if(found.operands, [&](const Operand& operand) {
    return is_mere_number(binary, function, operand) || is_far_outside(binary.program, operand);
  });
  if (!std::ranges::is_sorted(found.operands, {}, &Operand::offset))
    std::ranges::stable_sort(found.operands, {}, &Operand::offset);
  function.references = references_of(binary, function, found);
  finish(binary.program, function, std::move(found.starts));
}

bool can_scan_pieces(const Program& program) { return program.machine == Machine::x86 && program.word_size == 8; }

void scan_piece(const Program& program, const Function& whole, std::span<const std::uint32_t> starts, Function& piece) {
  const auto begin = static_cast<std::uint32_t>(piece.address - whole.address);
  const auto end = static_cast<std::uint32_t>(begin + piece.bytes.size());
  const auto own = [&](std::span<const std::uint32_t> offsets) {
    std::vector inside(std::ranges::lower_bound(offsets, begin), std::ranges::lower_bound(offsets, end));
    for (std::uint32_t& offset : inside) offset -= begin;
    return inside;
  };
  piece.data_starts = own(whole.data_starts);
  const Range indexes{whole.references.count_below(begin), whole.references.count_below(end)};
  piece.references = References(piece.address, indexes.size());
  for (std::size_t i = indexes.begin; i < indexes.end; ++i) {
    Reference reference = whole.references[i];
    reference.offset -= begin;
    piece.references.add(reference);
  }
  finish(program, piece, own(starts));
}

}  // namespace diffcause
