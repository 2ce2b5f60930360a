#include "compare/code/find_functions.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "compare/code/scan_function.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_stub = 32;

/// Without a symbol to tell: nearly all ARM instructions are unconditional, and so have 0xe in their top bits.
bool looks_like_thumb(const Function& function) {
  const auto condition = [&](std::size_t word) {
    return static_cast<std::uint8_t>(function.bytes[4 * word + 3]) >> 4U;
  };
  std::size_t unconditional = 0;
  const std::size_t words = std::min<std::size_t>(function.bytes.size() / 4, 16);
  for (std::size_t i = 0; i < words; ++i) unconditional += condition(i) == 0xe ? 1 : 0;
  return function.address % 4 != 0 || 2 * unconditional <= words || condition(0) < 0xe;
}

void outline_section(const LoadedSection& section, const Binary& binary, std::vector<Function>& functions) {
  std::uint64_t reached = section.address;
  // A landmark without a size waits here for the next one to end it.
  Landmark open;
  const auto add = [&](const Landmark& landmark, std::uint64_t end) {
    for (std::uint64_t size = 0; reached < end; reached += size) {
      size = std::min(end - reached, Function::longest);
      Function& function = functions.emplace_back(
          Function{landmark.name, reached, section.bytes.slice(reached - section.address, size).view()});
      function.is_stub = landmark.type == Landmark::Type::stub;
      function.is_data = landmark.type == Landmark::Type::data && landmark.size != 0;
      function.is_open_ended = landmark.size == 0;
      function.is_thumb = binary.program.machine == Machine::arm &&
                          (landmark.mode == Landmark::Mode::unknown ? looks_like_thumb(function)
                                                                    : landmark.mode == Landmark::Mode::thumb);
    }
  };

  const std::vector<Landmark>& landmarks = binary.details.landmarks;
  auto next = std::ranges::lower_bound(landmarks, section.address, {}, &Landmark::address);
  while (next != landmarks.end() && next->address < section.end()) {
    Landmark merged{.type = Landmark::Type::data, .address = next->address};
    for (; next != landmarks.end() && next->address == merged.address; ++next) {
      merged.type = std::max(merged.type, next->type);
      merged.mode = std::max(merged.mode, next->mode);
      if (merged.name.empty()) merged.name = next->name;
      if (merged.size == 0) merged.size = std::min(next->size, section.end() - merged.address);
    }
    if (merged.address < reached) continue;
    add(std::exchange(open, {}), merged.address);
    if (merged.size == 0) {
      open = std::move(merged);
    } else {
      add(merged, merged.address + merged.size);
    }
  }
  add(open, section.end());
}

/// A conditional jump, or the use of a literal or table. On machines with plain instructions, these stay in a function.
bool is_near(const Binary& binary, const Reference& reference) {
  const Machine machine = binary.program.machine;
  return machine != Machine::x86 && reference.fixup == nullptr && std::popcount(reference.mask) <= 16 &&
         (reference.use == Operand::Use::jump ||
          (machine == Machine::arm && reference.use == Operand::Use::data && std::popcount(reference.mask) < 16));
}

/// Takes away those of the sorted `entries` that a near reference reaches across.
void drop_spanned(const Binary& binary, std::vector<std::uint64_t>& entries) {
  std::vector<int> changes(entries.size() + 1);
  for (const Function& function : binary.functions) {
    if (!function.is_open_ended) continue;
    for (const Reference& reference : function.references.all()) {
      if (!is_near(binary, reference) || !function.contains(*reference.target)) continue;
      const std::uint64_t place = function.address + reference.offset;
      ++changes[std::ranges::upper_bound(entries, std::min(place, *reference.target)) - entries.begin()];
      --changes[std::ranges::upper_bound(entries, std::max(place, *reference.target)) - entries.begin()];
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  std::vector<std::uint64_t> kept;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (changes[i] == 0) kept.push_back(entries[i]);
  }
  entries = std::move(kept);
}

/// Where open-ended code is entered from elsewhere, in order. A call is sure; a jump or a pointer may be a mistake.
std::vector<std::uint64_t> entries_of(const Binary& binary) {
  std::vector<std::uint64_t> calls;
  std::vector<std::uint64_t> entries;
  const auto add = [&binary](std::vector<std::uint64_t>& list, std::uint64_t target, bool is_pointer) {
    const Function* function = binary.function_at(target);
    if (function == nullptr || !function->is_open_ended) return;
    const bool claims_arm = is_pointer && binary.program.machine == Machine::arm && target % 2 == 0;
    if (!claims_arm || (target % 4 == 0 && binary.program.number_at(target, 4).value_or(0) >> 28U == 0xe))
      list.push_back(binary.without_mode(target));
  };
  const bool has_only_near_branches = binary.program.machine == Machine::arm || binary.program.machine == Machine::mips;
  for (const Function& function : binary.functions) {
    for (const Reference& reference : function.references.all()) {
      // Most references are jumps within a function.
      if (!function.is_open_ended && function.contains(reference.target.value_or(0))) continue;
      if (!reference.target || (has_only_near_branches && is_near(binary, reference))) continue;
      if (reference.use == Operand::Use::jump && function.contains(*reference.target)) continue;
      add(reference.use == Operand::Use::call ? calls : entries, *reference.target,
          reference.use == Operand::Use::data);
    }
  }
  for (const Fixup& fixup : binary.details.fixups) {
    if (fixup.target && fixup.symbol.empty() && fixup.type != instruction_mark) add(entries, *fixup.target, true);
  }
  std::ranges::sort(entries);
  drop_spanned(binary, entries);
  entries.insert(entries.end(), calls.begin(), calls.end());
  std::ranges::sort(entries);
  entries.erase(std::ranges::unique(entries).begin(), entries.end());
  return entries;
}

std::size_t leading_padding(const Program& program, const Function& function) {
  const std::size_t limit = function.references.empty() ? function.bytes.size() : function.references[0].offset;
  std::size_t size = 0;
  for (std::size_t end = 1; end <= limit; ++end) {
    if (end < function.bytes.size() && !function.starts.has(end)) continue;
    if (!is_padding(program, function.bytes.substr(size, end - size))) break;
    size = end;
  }
  return size;
}

/// Its pieces, which may have to be scanned anew; or itself, if nothing leads into it and it starts with no padding.
void cut(Function function, std::span<const std::uint64_t> entries, const Binary& binary, std::vector<Function>& out) {
  std::vector<std::size_t> cuts;
  if (function.is_open_ended && function.is_scanned()) {
    const std::size_t padding = function.name.empty() ? leading_padding(binary.program, function) : 0;
    if (padding > 0) cuts.push_back(padding);
    for (auto entry = std::ranges::upper_bound(entries, function.address + padding);
         entry != entries.end() && *entry < function.end(); ++entry) {
      if (!function.is_mid_instruction(*entry)) cuts.push_back(*entry - function.address);
    }
  }
  if (cuts.empty()) {
    out.push_back(std::move(function));
    return;
  }
  cuts.push_back(function.bytes.size());
  const std::size_t first = out.size();
  std::size_t start = 0;
  for (const std::size_t end : cuts) {
    if (end == start) continue;
    Function piece{start == 0 ? function.name : "", function.address + start,
                   function.bytes.substr(start, end - start)};
    piece.is_open_ended = true;
    piece.is_thumb =
        binary.program.machine == Machine::arm && (start == 0 ? function.is_thumb : looks_like_thumb(piece));
    out.push_back(std::move(piece));
    start = end;
  }
  if (!can_scan_pieces(binary.program)) return;
  const std::vector<std::uint32_t> starts = function.starts.list();
  for (Function& piece : std::span(out).subspan(first)) scan_piece(binary.program, function, starts, piece);
}

/// What was only padding is empty once it is scanned.
void drop_empty_functions(Binary& binary) {
  std::erase_if(binary.functions, [](const Function& function) { return function.bytes.empty(); });
  binary.set_functions(std::move(binary.functions));
}

/// A stub goes by the name of the import that it leads to.
void name_stub(const Binary& binary, Function& function) {
  if ((!function.name.empty() && !function.is_stub) ||
      !(function.is_stub || (function.is_open_ended && function.bytes.size() <= longest_stub)))
    return;
  for (const Reference& reference : function.references.all()) {
    const Fixup* slot = reference.target ? binary.slot_at(*reference.target) : nullptr;
    if (slot == nullptr || slot->symbol.empty()) continue;
    function.name = std::string(slot->symbol.view()) + "@plt";
    function.is_stub = true;
    return;
  }
}

}  // namespace

void outline_functions(Binary& binary) {
  binary.set_functions({});
  std::vector<Function> functions;
  // Each landmark may have a gap after it.
  functions.reserve(2 * binary.details.landmarks.size());
  for (const LoadedSection& section : binary.program.sections) {
    if (section.role == LoadedSection::Role::code) outline_section(section, binary, functions);
  }
  binary.set_functions(std::move(functions));
}

const Function& scanned_function_at(Binary& binary, std::uint64_t address) {
  Function& function = *std::prev(std::ranges::upper_bound(binary.functions, address, {}, &Function::address));
  if (!function.is_scanned()) scan_function(binary, function);
  return function;
}

void scan_functions(Binary& binary, const std::function<bool(const Function&)>& wanted, const Deadline& deadline) {
  const auto scan_all = [&](const std::vector<bool>& chosen) {
    for_each_index(binary.functions.size(), [&](std::size_t i) {
      if (!chosen[i]) return;
      deadline.check();
      scan_function(binary, binary.functions[i]);
    });
  };
  std::vector<bool> chosen;
  chosen.reserve(binary.functions.size());
  for (const Function& function : binary.functions) chosen.push_back(wanted(function));
  scan_all(chosen);

  // Some code can only be read from its own start, and then tells of further starts.
  const int rounds = binary.program.machine == Machine::arm || binary.program.machine == Machine::mips ? 5 : 1;
  for (int round = 0; round < rounds; ++round) {
    drop_empty_functions(binary);
    const std::vector<std::uint64_t> entries = entries_of(binary);
    std::vector<Function> pieces;
    pieces.reserve(binary.functions.size() + entries.size());
    std::vector<bool> unscanned;
    for (Function& function : binary.functions) {
      const bool was_scanned = function.is_scanned();
      cut(std::move(function), entries, binary, pieces);
      for (std::size_t piece = unscanned.size(); piece < pieces.size(); ++piece)
        unscanned.push_back(was_scanned && !pieces[piece].is_scanned() && !pieces[piece].bytes.empty());
    }
    binary.set_functions(std::move(pieces));
    scan_all(unscanned);
  }
  drop_empty_functions(binary);
  for (Function& function : binary.functions) name_stub(binary, function);
}

}  // namespace diffcause
