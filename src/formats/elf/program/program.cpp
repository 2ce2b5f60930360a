#include "formats/elf/program/program.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/code/demangle.h"
#include "formats/code/scanners.h"
#include "formats/elf/debug_sections.h"
#include "formats/elf/dynamic.h"
#include "formats/elf/lto.h"
#include "formats/elf/relocations.h"
#include "io/digest.h"
#include "io/regex.h"

namespace diffcause::elf {
namespace {

using Role = LoadedSection::Role;

constexpr std::uint64_t object_spacing = 0x1000;

Machine machine_of(const Image& image) {
  switch (image.machine()) {
    case EM_386: return Machine::x86;
    case EM_X86_64: return image.is_64_bit() ? Machine::x86 : Machine::unknown;
    case EM_ARM: return Machine::arm;
    case EM_AARCH64: return Machine::arm64;
    case EM_PPC64: return Machine::ppc64;
    case EM_RISCV: return Machine::riscv;
    case EM_S390: return image.is_64_bit() ? Machine::s390x : Machine::unknown;
    case EM_LOONGARCH: return Machine::loongarch;
    case EM_MIPS: return Machine::mips;
    default: return Machine::unknown;
  }
}

Role role_of(const Image& image, const Section& section) {
  if (section.has(SHF_EXECINSTR) && section.type != SHT_NOBITS) return Role::code;
  switch (section.type) {
    case SHT_SYMTAB:
    case SHT_DYNSYM:
    case SHT_STRTAB:
    case SHT_HASH:
    case SHT_GNU_HASH:
    case SHT_DYNAMIC:
    case SHT_NOTE:
    case SHT_GNU_verdef:
    case SHT_GNU_verneed:
    case SHT_GNU_versym: return Role::table;
    default: break;
  }
  if (section.name == ".relro_padding" && section.type == SHT_NOBITS) return Role::table;
  if (holds_relocations(section) || is_arm_index(image, section) || section.name == ".eh_frame" ||
      section.name == ".eh_frame_hdr" || section.name == ".sframe" || is_table_of_module_versions(section))
    return Role::table;
  const bool holds_slots = section.name == ".got" || section.name == ".got.plt" || section.name == ".plt" ||
                           section.name == ".branch_lt" || section.name == ".toc";
  return holds_slots && image.header().type != ET_REL ? Role::slots : Role::data;
}

/// Only the start-up code of an executable is sure to tell: `auipc gp; addi gp, gp`.
std::optional<std::uint64_t> riscv_global_pointer(const Image& image) {
  const Section* text = image.section_named(".text");
  if (text == nullptr || image.header().entry == 0) return std::nullopt;
  Reader reader = image.reader(text->bytes);
  for (std::size_t offset = 0; offset + 8 <= text->bytes.size(); offset += 2) {
    const std::uint32_t high = reader.seek(offset).u32();
    if (bits(high, 0, 12) != 0x197) continue;
    const std::uint32_t low = reader.u32();
    if (bits(low, 0, 20) == 0x18193)
      return text->address + offset + sign_extend(high & 0xfffff000, 32) + sign_extend(low >> 20U, 12);
  }
  return std::nullopt;
}

std::uint64_t end_of_page_slots(const Image& image) {
  const Section* got = image.section_named(".got");
  if (image.machine() != EM_MIPS || got == nullptr) return 0;
  return got->address +
         image.word_size() * read_dynamic(image).value_of(DT_MIPS_LOCAL_GOTNO).value_or(got->size / image.word_size());
}

std::optional<std::uint64_t> global_pointer(const Image& image) {
  const Section* got = image.section_named(".got");
  if (image.header().type == ET_REL) return std::nullopt;
  if (image.machine() == EM_RISCV) return riscv_global_pointer(image);
  if (image.machine() == EM_PPC64 && got != nullptr) return got->address + 0x8000;
  if (image.machine() == EM_MIPS && got != nullptr) return got->address + 0x7ff0;
  if (image.machine() != EM_386 && image.machine() != EM_ARM) return std::nullopt;
  const Section* base = image.section_named(".got.plt") != nullptr ? image.section_named(".got.plt") : got;
  return base != nullptr ? std::optional(base->address) : std::nullopt;
}

void add_known_uses(const Image& image, const std::vector<std::uint64_t>& addresses, Program& out) {
  const auto add = [&](std::string_view name, Use use, const char* witness) {
    if (const Section* section = image.section_named(name); section != nullptr && is_loaded(*section))
      out.known_uses.push_back({addresses[section->index], section->size, use, witness});
  };
  add(".interp", Use::loaded, "the kernel runs it to load the program");
  add(".modinfo", Use::loaded, "the kernel and modprobe load the module, and what it needs, by it");
  add("__ksymtab_strings", Use::loaded, "other modules link to it");
  add(".debug_gdb_scripts", Use::executed, "gdb runs the script");
}

ProgramDetails read_details(const Image& image, const Program& program, Extent extent) {
  Allowance allowance(image.file());
  const Loaded file{image, program, section_addresses(image), symbol_tables(image), allowance, extent};
  ProgramDetails details;
  if (extent == Extent::everything) {
    for (const auto add : {add_header_tables, add_symbol_tables, add_hash_tables}) add(file, details);
  }
  for (const auto add : {add_landmarks, add_stubs, add_arm_index, add_fixups, add_unwind_tables, add_stack_trace_tables,
                         add_table_pointers, add_code_notes})
    add(file, details);
  remove_lto_suffixes(image, details);
  set_debug_rows_apart(image, details);
  return details;
}

/// For a section whose name is an identifier in C, linkers define `__start_NAME` and `__stop_NAME`.
bool has_named_bounds(const Section& section) {
  static const Regex identifier(R"(\A[A-Za-z_]\w*\z)");
  return identifier.found_in(section.name);
}

}  // namespace

bool is_loaded(const Section& section) {
  // .tbss is a template for each thread, and shares its addresses with what follows it.
  return section.has(SHF_ALLOC) && section.size > 0 && !(section.has(SHF_TLS) && section.type == SHT_NOBITS);
}

std::vector<std::uint64_t> section_addresses(const Image& image) {
  std::vector<std::uint64_t> addresses;
  std::uint64_t next = object_spacing;
  for (const Section& section : image.sections()) {
    addresses.push_back(image.header().type == ET_REL ? next : section.address);
    if (is_loaded(section)) next = align_up(next + section.size + object_spacing, object_spacing);
  }
  return addresses;
}

bool is_mips_frame_table(const Section& section) { return section.name == ".pdr" && !section.has(SHF_ALLOC); }

bool is_table_of_module_versions(const Section& section) { return section.name == "__versions"; }

bool is_part_of_program(const Section& section) {
  if (is_table_of_module_versions(section)) return false;
  return is_loaded(section) || section.type == SHT_STRTAB || section.type == SHT_GROUP || is_mips_frame_table(section);
}

std::optional<std::uint64_t> Loaded::address_of(const Symbol& symbol) const {
  const Section* section = symbol.section ? image.section_at(*symbol.section) : nullptr;
  if (section == nullptr) return std::nullopt;
  if (is_object()) return is_loaded(*section) ? std::optional(addresses[section->index] + symbol.value) : std::nullopt;
  return section->has(SHF_ALLOC) && symbol.type != STT_TLS ? std::optional(symbol.value) : std::nullopt;
}

const Fixup* TableFixups::take(std::uint64_t place) {
  const auto found = std::ranges::lower_bound(fixups_, place, {}, &Fixup::address);
  if (found == fixups_.end() || found->address != place) return nullptr;
  taken_.insert(place);
  return &*found;
}

void TableFixups::remove_taken() {
  std::erase_if(fixups_, [this](const Fixup& fixup) { return taken_.contains(fixup.address); });
}

AddressTable::Row opaque_row(std::string_view what, const Bytes& bytes) {
  return {fmt::format("{}: {}", what, fingerprint(bytes))};
}

std::shared_ptr<const Program> make_program(const std::shared_ptr<const Image>& image) {
  if (!image->damage().empty() || image->sections().empty()) return nullptr;
  auto program = std::make_shared<Program>(Program{.machine = machine_of(*image),
                                                   .byte_order = image->byte_order(),
                                                   .word_size = image->word_size(),
                                                   .is_fixed = image->header().type == ET_EXEC,
                                                   .global_pointer = global_pointer(*image),
                                                   .end_of_page_slots = end_of_page_slots(*image),
                                                   .placement = {image->header().sections_offset}});
  const std::vector<std::uint64_t> addresses = section_addresses(*image);
  for (const Section& section : image->sections()) {
    program->placement.insert(program->placement.end(), {section.address, section.offset, section.size});
    if (holds_relocations(section) && image->header().type == ET_REL) program->links.push_back(section.bytes);
    if (!is_loaded(section)) {
      if (section.has(SHF_EXECINSTR) && !section.bytes.empty()) return nullptr;
      continue;
    }
    const bool is_whole = section.type == SHT_NOBITS || section.bytes.size() == section.size;
    if (!is_whole || section.has(SHF_COMPRESSED) || section.size > UINT64_MAX - addresses[section.index])
      return nullptr;
    program->sections.push_back({abbreviated(std::string(section.name)), role_of(*image, section),
                                 addresses[section.index], section.size, section.alignment, section.has(SHF_WRITE),
                                 section.bytes, has_named_bounds(section)});
  }
  std::ranges::stable_sort(program->sections, {}, &LoadedSection::address);
  const auto overlap = [](const LoadedSection& a, const LoadedSection& b) { return a.end() > b.address; };
  if (std::ranges::adjacent_find(program->sections, overlap) != program->sections.end()) return nullptr;

  add_known_uses(*image, addresses, *program);
  program->is_debug_file =
      image->header().type != ET_REL && std::ranges::all_of(image->sections(), [](const Section& section) {
        return !is_loaded(section) || section.type == SHT_NOBITS || section.type == SHT_NOTE;
      });
  program->details = [image, &self = *program](Extent extent) { return read_details(*image, self, extent); };
  return program;
}

}  // namespace diffcause::elf
