// Where the symbols say that functions and objects are, and where the PLT has its stubs.

#include <algorithm>
#include <tuple>

#include "formats/elf/program/program.h"

namespace diffcause::elf {
namespace {

struct StubSizes {
  std::uint64_t header = 0;
  std::uint64_t entry = 0;
};

StubSizes stub_sizes(const Loaded& file, const Section& section) {
  const bool has_header = section.name == ".plt";
  switch (file.program.machine) {
    case Machine::x86: return {0, section.entry_size == 8 ? 8U : 16U};
    case Machine::s390x: return {0, 32};
    case Machine::arm64: return {has_header ? 32U : 0U, section.entry_size == 24 ? 24U : 16U};
    case Machine::riscv:
    case Machine::loongarch: return {has_header ? 32U : 0U, 16};
    default: return {};  // the calls to them will tell
  }
}

void add_stubs(const Loaded& file, const Section& section, ProgramDetails& out) {
  const auto [header, entry] = stub_sizes(file, section);
  if (header != 0) out.landmarks.push_back({.type = Landmark::Type::stub, .address = section.address, .size = header});
  for (std::uint64_t offset = header; entry != 0 && offset < section.bytes.size(); offset += entry) {
    out.landmarks.push_back({.type = Landmark::Type::stub, .address = section.address + offset, .size = entry});
  }
}

}  // namespace

void add_landmarks(const Loaded& file, ProgramDetails& out) {
  // Of several names for one place, both sides must pick the same: the most public, and then the plainest.
  using Rank = std::tuple<bool, std::size_t, std::string_view>;
  std::vector<std::pair<Rank, Landmark>> ranked;
  for (const auto& [index, table] : file.symbol_tables) {
    for (std::size_t i = 0; i < table.size(); ++i) {
      const Symbol symbol = table.at(i);
      const bool is_function = symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
      const std::optional<std::uint64_t> address = file.address_of(symbol);
      if (!address || !(is_function || symbol.type == STT_OBJECT || (symbol.type == STT_NOTYPE && symbol.size != 0)))
        continue;
      const std::string_view name = table.name(symbol).substr(0, table.name(symbol).find('@'));
      Landmark landmark{std::string(name), is_function ? Landmark::Type::function : Landmark::Type::data, *address,
                        symbol.size};
      if (is_function && file.program.machine == Machine::arm) {
        landmark.mode = *address % 2 != 0 ? Landmark::Mode::thumb : Landmark::Mode::arm;
        landmark.address -= *address % 2;
      }
      ranked.emplace_back(Rank{symbol.binding == STB_LOCAL, name.find_first_not_of('_'), name}, std::move(landmark));
    }
  }
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return std::tie(a.second.address, a.first) < std::tie(b.second.address, b.first);
  });
  for (auto& [rank, landmark] : ranked) out.landmarks.push_back(std::move(landmark));

  for (const Section& section : file.image.sections()) {
    const bool holds_stubs = section.name == ".plt" || section.name.starts_with(".plt.") || section.name == ".iplt";
    if (holds_stubs && !file.is_object() && section.has(SHF_EXECINSTR)) add_stubs(file, section, out);
  }
}

}  // namespace diffcause::elf
