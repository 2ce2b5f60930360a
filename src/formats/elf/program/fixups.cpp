// Relocations as fixups, and the addresses that a linked file holds without one.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "formats/code/scanners.h"
#include "formats/elf/debug_sections.h"
#include "formats/elf/dynamic.h"
#include "formats/elf/program/program.h"
#include "formats/elf/relocations.h"
#include "formats/elf/versions.h"
#include "io/errors.h"

namespace diffcause::elf {
namespace {

constexpr std::uint32_t loongarch_32_pcrel = 99;

struct DynamicTypes {
  std::uint16_t machine;
  std::uint32_t relative;
  std::uint32_t indirect;
  std::uint32_t jump_slot;
};

constexpr auto dynamic_types = std::to_array<DynamicTypes>({
    {EM_X86_64, R_X86_64_RELATIVE, R_X86_64_IRELATIVE, R_X86_64_JUMP_SLOT},
    {EM_386, R_386_RELATIVE, R_386_IRELATIVE, R_386_JMP_SLOT},
    {EM_ARM, R_ARM_RELATIVE, R_ARM_IRELATIVE, R_ARM_JUMP_SLOT},
    {EM_AARCH64, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE, R_AARCH64_JUMP_SLOT},
    {EM_PPC64, R_PPC64_RELATIVE, R_PPC64_IRELATIVE, R_PPC64_JMP_SLOT},
    {EM_RISCV, R_RISCV_RELATIVE, R_RISCV_IRELATIVE, R_RISCV_JUMP_SLOT},
    {EM_S390, R_390_RELATIVE, R_390_IRELATIVE, R_390_JMP_SLOT},
    {EM_LOONGARCH, R_LARCH_RELATIVE, R_LARCH_IRELATIVE, R_LARCH_JUMP_SLOT},
    {EM_MIPS, R_MIPS_REL32, R_MIPS_REL32 | R_MIPS_64 << 8, R_MIPS_JUMP_SLOT},
});

bool is_among(std::uint32_t type, std::initializer_list<std::uint32_t> types) {
  return std::ranges::find(types, type) != types.end();
}

bool is_distance(std::uint16_t machine, std::uint32_t type) {
  switch (machine) {
    case EM_X86_64:
      return is_among(type,
                      {R_X86_64_PC32, R_X86_64_PLT32, R_X86_64_GOTPCREL, R_X86_64_GOTPCRELX, R_X86_64_REX_GOTPCRELX});
    case EM_386: return is_among(type, {R_386_PC32, R_386_PLT32});
    case EM_AARCH64: return type == R_AARCH64_PREL32;
    case EM_PPC64: return type == R_PPC64_REL32;
    case EM_S390: return type == R_390_PC32 || type == R_390_PC64;
    case EM_LOONGARCH: return type == loongarch_32_pcrel;
    case EM_ARM: return type == R_ARM_REL32;
    default: return false;
  }
}

/// Whether a relocation without an addend of its own finds it as a whole word in the place.
bool has_addend_in_word(std::uint16_t machine, std::uint32_t type) {
  if (machine == EM_386)
    return is_among(type, {R_386_32, R_386_PC32, R_386_PLT32, R_386_GOTOFF, R_386_GOT32, R_386_GOT32X});
  if (machine == EM_ARM) return is_among(type, {R_ARM_ABS32, R_ARM_TARGET1, R_ARM_GOTOFF, R_ARM_REL32});
  return machine == EM_MIPS && is_among(type, {R_MIPS_32, R_MIPS_GPREL32});
}

class FixupReader {
 public:
  FixupReader(const Loaded& file, ProgramDetails& out)
      : file_(file), image_(file.image), program_(file.program), versions_(file.image), out_(out) {
    const auto* found = std::ranges::find(dynamic_types, image_.machine(), &DynamicTypes::machine);
    types_ = found != dynamic_types.end() ? *found : DynamicTypes{0, implied, implied, implied};
  }

  void run() {
    AddressTable others{"other relocations"};
    if (file_.is_object()) out_.fixups.reserve(count_relocations());
    for (const Section& section : image_.sections()) {
      if (!holds_relocations(section)) continue;
      const Section* place = image_.section_at(section.info);
      if (file_.is_object() && place != nullptr && is_loaded(*place) && lists_relocations(section)) {
        read_for_object(section, *place);
      } else if (!file_.is_object() && section.has(SHF_ALLOC)) {
        read_for_loader(section);
      } else if (!file_.is_object() && has_addends(section) && place != nullptr && is_loaded(*place)) {
        read_kept(section, others);
      } else if (!serves_debugger(image_, section)) {
        others.rows.push_back(opaque_row(section.name, section.bytes));
      }
    }
    out_.tables.push_back(std::move(others));
    if (program_.end_of_page_slots != 0) add_mips_slots();
    if (!file_.is_object()) add_implied();
    // Linkers sort the relative relocations, which are nearly all, and put them first.
    const auto rest = std::ranges::is_sorted_until(out_.fixups, {}, &Fixup::address);
    std::ranges::stable_sort(rest, out_.fixups.end(), {}, &Fixup::address);
    std::ranges::inplace_merge(out_.fixups, rest, {}, &Fixup::address);
  }

 private:
  [[nodiscard]] const SymbolTable& symbols_of(const Section& section) const {
    const auto found = file_.symbol_tables.find(section.link);
    if (found == file_.symbol_tables.end()) throw BadInput("relocations name no symbol table", section.offset);
    return found->second;
  }

  [[nodiscard]] std::size_t count_relocations() const {
    std::size_t size = 0;
    for (const Section& section : image_.sections()) size += holds_relocations(section) ? section.bytes.size() : 0;
    // Sections may overlap.
    return std::min(size, image_.file().size()) / (3 * image_.word_size());
  }

  void read_for_object(const Section& section, const Section& place) {
    for (const Relocation& relocation : read_relocations(image_, section)) {
      Fixup fixup{.address = file_.addresses[place.index] + relocation.offset,
                  .is_distance = is_distance(image_.machine(), relocation.type),
                  .type = relocation.type,
                  .addend = relocation.addend};
      if (relocation.offset >= place.size) throw BadInput("a relocation lies outside its section", section.offset);
      if (!has_addends(section) && has_addend_in_word(image_.machine(), relocation.type)) {
        fixup.addend = static_cast<std::int64_t>(sign_extend(program_.number_at(fixup.address, 4).value_or(0), 32));
        fixup.size = 4;
      }
      const Symbol symbol = symbols_of(section).at(relocation.symbol);
      // A global symbol may be replaced on linking, so its name is all that counts.
      const std::optional<std::uint64_t> address =
          symbol.binding == STB_LOCAL ? file_.address_of(symbol) : std::nullopt;
      if (address) {
        fixup.target = *address + std::exchange(fixup.addend, 0);
      } else {
        fixup.symbol = std::string(file_.counted(symbols_of(section).name(symbol)));
      }
      out_.fixups.push_back(std::move(fixup));
    }
  }

  bool is_wanted(std::uint64_t address) {
    if (file_.extent != Extent::code) return true;
    if (last_place_ == nullptr || address < last_place_->address || address >= last_place_->end())
      last_place_ = program_.section_at(address);
    return last_place_ == nullptr || last_place_->role != LoadedSection::Role::data;
  }

  void read_for_loader(const Section& section) {
    const auto word = static_cast<std::uint8_t>(image_.word_size());
    if (packs_relative_relocations(section)) {
      for (const std::uint64_t address : read_relative_relocations(image_, section)) {
        if (!is_wanted(address)) continue;
        out_.fixups.push_back(
            {.address = address, .size = word, .type = types_.relative, .target = program_.number_at(address, word)});
      }
      return;
    }
    for_each_relocation(image_, section, [&](const Relocation& relocation) {
      if (!is_wanted(relocation.offset)) return;
      Fixup fixup{.address = relocation.offset, .type = relocation.type, .addend = relocation.addend};
      const std::uint64_t stored = program_.number_at(fixup.address, word).value_or(0);
      // Linkers may store what the loader will compute, which it then ignores.
      std::uint64_t precomputed = relocation.addend;
      if (relocation.symbol != 0) {
        const Symbol symbol = symbols_of(section).at(relocation.symbol);
        const SymbolVersions::Version* version = versions_.find(versions_.entry(relocation.symbol));
        std::string name(file_.counted(symbols_of(section).name(symbol)));
        if (version != nullptr) name.append("@").append(file_.counted(version->name()));
        fixup.symbol = std::move(name);
        precomputed += symbol.value;
      } else if (relocation.type == types_.relative || relocation.type == types_.indirect) {
        fixup.target = has_addends(section) ? std::exchange(fixup.addend, 0) : stored;
        fixup.size = has_addends(section) ? 0 : word;
      }
      if (has_addends(section) && stored != 0 && stored == precomputed) fixup.size = word;
      if (relocation.type == types_.jump_slot || section.name.ends_with(".plt")) {
        add_lazy_slot(fixup, stored);
      } else if (!has_addends(section) && !fixup.target && relocation.type != 0) {
        // Only this tells the slots of two thread-local variables apart.
        fixup.addend = static_cast<std::int64_t>(stored);
        fixup.size = word;
      }
      out_.fixups.push_back(std::move(fixup));
    });
  }

  /// With --emit-relocs a linker keeps those that it has applied, for tools that rewrite the program.
  void read_kept(const Section& section, AddressTable& table) const {
    if (section.bytes.size() % relocation_entry_size(image_, section) != 0)
      table.rows.push_back(opaque_row(section.name, section.bytes));
    for (const Relocation& relocation : read_relocations(image_, section)) {
      const Symbol symbol = symbols_of(section).at(relocation.symbol);
      AddressTable::Row row{
          .text = fmt::format("type {} to {}", relocation.type, file_.counted(symbols_of(section).name(symbol))),
          .addresses = {relocation.offset},
          .only_dependent = true};
      // On x86 a distance counts from the end of its field.
      const bool counts_from_end = program_.machine == Machine::x86 && is_distance(image_.machine(), relocation.type) &&
                                   image_.section_at(section.info)->has(SHF_EXECINSTR);
      const std::optional<std::uint64_t> base = file_.address_of(symbol);
      const bool is_address = base && symbol.type == STT_SECTION;
      if (is_address) row.addresses.push_back(base.value_or(0) + relocation.addend + (counts_from_end ? 4 : 0));
      row.dependent = fmt::format("{:+}", is_address ? 0 : relocation.addend);
      table.rows.push_back(std::move(row));
    }
  }

  /// Until its first use, the slot leads back into the PLT.
  void add_lazy_slot(Fixup& fixup, std::uint64_t stored) {
    lazy_slots_.push_back(fixup.address);
    if (program_.section_at(stored) == nullptr) return;
    fixup.size = image_.word_size();
    if (!fixup.target) fixup.target = stored;
  }

  /// The GOT has no relocations: after the local slots comes one for each of the last dynamic symbols.
  void add_mips_slots() {
    const auto word = static_cast<std::uint8_t>(image_.word_size());
    const Section& got = *image_.section_named(".got");
    const std::uint64_t first_symbol = read_dynamic(image_).value_of(DT_MIPS_GOTSYM).value_or(UINT32_MAX);
    const auto table = std::ranges::find_if(
        file_.symbol_tables, [](const auto& entry) { return entry.second.section().type == SHT_DYNSYM; });
    for (std::uint64_t address = got.address; address - got.address < got.bytes.size(); address += word) {
      const std::uint64_t stored = program_.number_at(address, word).value_or(1);
      const std::uint64_t index = first_symbol + (address - program_.end_of_page_slots) / word;
      if (address < program_.end_of_page_slots) {
        // The code that adds to a page accounts for it. The first two slots are the loader's.
        if (stored % 0x10000 == 0 && (address - got.address) / word >= 2)
          out_.fixups.push_back({.address = address, .size = word, .type = implied});
      } else if (table != file_.symbol_tables.end() && index < table->second.size()) {
        const Symbol symbol = table->second.at(index);
        out_.fixups.push_back({.address = address,
                               .size = word,
                               .type = implied,
                               .symbol = std::string(table->second.name(symbol)),
                               .addend = static_cast<std::int64_t>(stored - symbol.value)});
      }
    }
  }

  void add_implied() {
    std::vector<std::uint64_t> relocated;
    relocated.reserve(out_.fixups.size());
    std::vector<std::uint64_t> type_pointers;
    for (const Fixup& fixup : out_.fixups) {
      relocated.push_back(fixup.address);
      const LoadedSection* pointee = fixup.target ? program_.section_at(*fixup.target) : nullptr;
      if (!fixup.symbol.empty() || (pointee != nullptr && pointee->name == ".data.rel.ro"))
        type_pointers.push_back(fixup.address);
    }
    std::ranges::sort(type_pointers);
    std::ranges::sort(relocated);
    for (const LoadedSection& section : program_.sections) {
      const bool holds_words = section.role == LoadedSection::Role::slots ||
                               (program_.is_fixed && section.role == LoadedSection::Role::data) ||
                               section.name == ".reginfo" || section.name == ".MIPS.options";
      if (section.name == ".plt" && section.role == LoadedSection::Role::code) add_stub_indexes(section);
      if (section.name == ".ARM.extab") add_distances(section, type_pointers);
      if (holds_words && !has_known_layout(file_, section)) add_bare_addresses(section, relocated);
    }
  }

  /// Linux counts the variables of each processor from 0, which would make an address of every small number.
  [[nodiscard]] bool may_be_address(std::uint64_t number) const {
    const LoadedSection* section = program_.section_at(number);
    return section != nullptr && (section->address != 0 || section->name != ".data..percpu");
  }

  void add_bare_addresses(const LoadedSection& section, const std::vector<std::uint64_t>& relocated) {
    const std::uint32_t type =
        program_.is_fixed && section.role == LoadedSection::Role::data ? guessed_pointer : implied;
    const bool holds_only_gp = !program_.is_fixed && section.role != LoadedSection::Role::slots;
    const auto is_wanted = [&](std::uint64_t value) {
      return value == program_.global_pointer || (!holds_only_gp && may_be_address(value));
    };
    for (Fixup& word : program_.bare_addresses(section, type, is_wanted)) {
      if (!std::ranges::binary_search(relocated, word.address)) out_.fixups.push_back(std::move(word));
    }
  }

  /// ARM's tables of exception handlers hold distances to the pointers to types.
  void add_distances(const LoadedSection& section, const std::vector<std::uint64_t>& type_pointers) {
    for (std::uint64_t address = align_up(section.address, 4); const auto word = program_.number_at(address, 4);
         address += 4) {
      if (address >= section.end()) break;
      const std::uint64_t target = address + sign_extend(*word, 32);
      const LoadedSection* home = program_.section_at(target);
      if (home != nullptr && home->name == ".got" && std::ranges::binary_search(type_pointers, target))
        out_.fixups.push_back({.address = address, .size = 4, .type = implied, .target = target});
    }
  }

  /// A lazy stub tells the loader which relocation is its own. That number stands for the slot.
  void add_stub_indexes(const LoadedSection& plt) {
    const bool is_s390 = program_.machine == Machine::s390x;
    if (program_.machine != Machine::x86 && !is_s390) return;
    const std::uint64_t entry_size = is_s390 ? 32 : 16;
    const std::uint64_t unit = is_s390 ? sizeof(Elf64_Rela) : image_.is_64_bit() ? 1 : sizeof(Elf32_Rel);
    for (std::uint64_t entry = entry_size; entry + entry_size <= plt.size; entry += entry_size) {
      const std::uint64_t push = plt.bytes.has_at(entry, "\xf3\x0f\x1e") ? 4 : 6;
      if (!is_s390 && plt.bytes.at(entry + push) != 0x68) continue;
      const std::uint64_t address = plt.address + entry + (is_s390 ? 28 : push + 1);
      const std::uint64_t number = program_.number_at(address, 4).value_or(UINT64_MAX);
      if (number % unit == 0 && number / unit < lazy_slots_.size())
        out_.fixups.push_back({.address = address, .size = 4, .type = implied, .target = lazy_slots_[number / unit]});
    }
  }

  const Loaded& file_;
  const Image& image_;
  const Program& program_;
  SymbolVersions versions_;
  ProgramDetails& out_;
  DynamicTypes types_{};
  std::vector<std::uint64_t> lazy_slots_;
  const LoadedSection* last_place_ = nullptr;  ///< of a relocation; the next is nearly always in the same section
};

}  // namespace

void add_fixups(const Loaded& file, ProgramDetails& out) { FixupReader(file, out).run(); }

}  // namespace diffcause::elf
