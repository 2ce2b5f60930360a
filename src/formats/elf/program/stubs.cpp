// The stubs that a linker writes for calls to imports. Each machine has its own, and few have symbols.

#include <algorithm>

#include "formats/code/scanners.h"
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
    case Machine::mips:
    case Machine::loongarch: return {has_header ? 32U : 0U, 16};
    default: return {};
  }
}

void add_stub(std::uint64_t address, std::uint64_t size, ProgramDetails& out,
              Landmark::Mode mode = Landmark::Mode::unknown) {
  out.landmarks.push_back({.type = Landmark::Type::stub, .address = address, .size = size, .mode = mode});
}

void add_even_stubs(const Loaded& file, const Section& section, ProgramDetails& out) {
  const auto [header, entry] = stub_sizes(file, section);
  if (header != 0) add_stub(section.address, header, out);
  for (std::uint64_t offset = header; entry != 0 && offset < section.bytes.size(); offset += entry)
    add_stub(section.address + offset, entry, out);
}

/// The words of a section, and zeros around it.
class Words {
 public:
  Words(const Loaded& file, const Section& section)
      : reader_(file.image.reader(section.bytes)), size_(section.bytes.size()) {}
  std::uint32_t operator()(std::uint64_t offset) {
    return offset < size_ && size_ - offset >= 4 ? reader_.seek(offset).u32() : 0;
  }

 private:
  Reader reader_;
  std::size_t size_;
};

/// Three instructions, with a switch from Thumb before them if a jump needs that.
void add_arm_stubs(const Loaded& file, const Section& section, ProgramDetails& out) {
  Words word(file, section);
  if (section.name == ".plt") add_stub(section.address, 0, out, Landmark::Mode::arm);
  for (std::uint64_t offset = 0; offset < section.bytes.size(); offset += 4) {
    if (word(offset) >> 8U != 0xe28fc6) continue;
    const std::uint64_t before = bits(word(offset - 4), 0, 16) == 0x4778 ? 4 : 0;
    add_stub(section.address + offset - before, before + 12, out, Landmark::Mode::arm);
  }
}

/// They stand amid the code: `[std r2]; [addis r12, r2]; ld r12; mtctr r12; bctr`.
void add_ppc64_stubs(const Loaded& file, const Section& section, ProgramDetails& out) {
  Words word(file, section);
  for (std::uint64_t offset = 0; offset < section.bytes.size(); offset += 4) {
    const std::uint32_t first = word(offset);
    if (first == 0x7d8903a6 && word(offset + 4) == 0x4e800420) {
      const bool is_far = word(offset - 4) >> 16U == 0xe98c && word(offset - 8) >> 16U == 0x3d82;
      if (!is_far && word(offset - 4) >> 16U != 0xe982) continue;
      std::uint64_t start = offset - (is_far ? 8 : 4);
      if (word(start - 4) == 0xf8410018) start -= 4;
      add_stub(section.address + start, offset + 8 - start, out);
    } else if (first == 0x429f0005 && word(offset + 4) == 0x7d6802a6) {
      // The code for lazy binding learns its own address, and loads the distance from there to the slots.
      const std::uint64_t label = section.address + offset + 4;
      for (std::uint64_t load = offset + 8; load < offset + 24; load += 4) {
        if ((word(load) & 0xfc1f0003) != 0xe80b0000) continue;
        const std::uint64_t place = label + sign_extend(word(load), 16);
        if (const auto distance = file.program.number_at(place, 8))
          out.fixups.push_back({.address = place, .size = 8, .type = implied, .target = label + *distance});
        break;
      }
    }
  }
}

/// The symbol of an import has the address of its stub, which ends by loading the number of that symbol.
void add_mips_stubs(const Loaded& file, const Section& section, ProgramDetails& out) {
  Words word(file, section);
  for (const auto& [index, table] : file.symbol_tables) {
    for (std::size_t i = 0; table.section().type == SHT_DYNSYM && i < table.size(); ++i) {
      const Symbol symbol = table.at(i);
      if (symbol.stored_section != SHN_UNDEF || symbol.value - section.address >= section.size) continue;
      if (bits(word(symbol.value - section.address + 12), 0, 16) != i) continue;
      const std::string name(file.counted(table.name(symbol)));
      out.landmarks.push_back({name + "@plt", Landmark::Type::stub, symbol.value, 16});
      out.fixups.push_back({.address = symbol.value + (file.program.byte_order == std::endian::big ? 14 : 12),
                            .size = 2,
                            .type = implied,
                            .symbol = name});
    }
  }
}

}  // namespace

void add_stubs(const Loaded& file, ProgramDetails& out) {
  for (const Section& section : file.image.sections()) {
    if (file.is_object() || !section.has(SHF_EXECINSTR)) continue;
    if (file.program.machine == Machine::ppc64) {
      add_ppc64_stubs(file, section, out);
    } else if (section.name == ".MIPS.stubs") {
      add_mips_stubs(file, section, out);
    } else if (section.name == ".plt" || section.name.starts_with(".plt.") || section.name == ".iplt") {
      (file.program.machine == Machine::arm ? add_arm_stubs : add_even_stubs)(file, section, out);
    }
  }
}

}  // namespace diffcause::elf
