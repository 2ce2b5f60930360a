// Where the symbols say that functions and objects are.

#include <algorithm>
#include <tuple>

#include "formats/elf/program/program.h"

namespace diffcause::elf {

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
      const std::string_view name = file.counted(table.name(symbol)).substr(0, table.name(symbol).find('@'));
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
}

}  // namespace diffcause::elf
