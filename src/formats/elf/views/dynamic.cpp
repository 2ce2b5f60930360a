// The dynamic section.

#include "formats/elf/dynamic.h"

#include <algorithm>
#include <array>

#include "formats/elf/views/machines.h"
#include "formats/elf/views/names.h"
#include "formats/elf/views/table.h"
#include "io/allowance.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

enum class Style { address, size, number, string, flags, flags_1, mips_flags, tag, time, nothing };

struct Tag {
  std::uint64_t value = 0;
  std::string_view name;
  Style style = Style::address;
  std::string_view label;           ///< of a string
  std::uint16_t machine = EM_NONE;  ///< if it belongs to one
};

#define TAG(name, style) \
  Tag { DT_##name, #name, Style::style }
#define STRING_TAG(name, label) \
  Tag { DT_##name, #name, Style::string, label }
#define MACHINE_TAG(machine, name, style) \
  Tag { DT_##machine##_##name, #machine "_" #name, Style::style, "", EM_##machine }

constexpr std::array tags = {
    TAG(NULL, address),
    STRING_TAG(NEEDED, "Shared library"),
    TAG(PLTRELSZ, size),
    TAG(PLTGOT, address),
    TAG(HASH, address),
    TAG(STRTAB, address),
    TAG(SYMTAB, address),
    TAG(RELA, address),
    TAG(RELASZ, size),
    TAG(RELAENT, size),
    TAG(STRSZ, size),
    TAG(SYMENT, size),
    TAG(INIT, address),
    TAG(FINI, address),
    STRING_TAG(SONAME, "Library soname"),
    STRING_TAG(RPATH, "Library rpath"),
    TAG(SYMBOLIC, address),
    TAG(REL, address),
    TAG(RELSZ, size),
    TAG(RELENT, size),
    TAG(PLTREL, tag),
    TAG(DEBUG, address),
    TAG(TEXTREL, address),
    TAG(JMPREL, address),
    TAG(BIND_NOW, nothing),
    TAG(INIT_ARRAY, address),
    TAG(FINI_ARRAY, address),
    TAG(INIT_ARRAYSZ, size),
    TAG(FINI_ARRAYSZ, size),
    STRING_TAG(RUNPATH, "Library runpath"),
    TAG(FLAGS, flags),
    TAG(PREINIT_ARRAY, address),
    TAG(PREINIT_ARRAYSZ, size),
    TAG(SYMTAB_SHNDX, address),
    TAG(RELRSZ, size),
    TAG(RELR, address),
    TAG(RELRENT, size),
    TAG(GNU_PRELINKED, time),
    TAG(GNU_CONFLICTSZ, size),
    TAG(GNU_LIBLISTSZ, size),
    TAG(CHECKSUM, address),
    TAG(GNU_HASH, address),
    TAG(TLSDESC_PLT, address),
    TAG(TLSDESC_GOT, address),
    TAG(GNU_CONFLICT, address),
    TAG(GNU_LIBLIST, address),
    STRING_TAG(CONFIG, "Configuration file"),
    STRING_TAG(DEPAUDIT, "Dependency audit library"),
    STRING_TAG(AUDIT, "Audit library"),
    TAG(VERSYM, address),
    TAG(RELACOUNT, number),
    TAG(RELCOUNT, number),
    TAG(FLAGS_1, flags_1),
    TAG(VERDEF, address),
    TAG(VERDEFNUM, number),
    TAG(VERNEED, address),
    TAG(VERNEEDNUM, number),
    STRING_TAG(AUXILIARY, "Auxiliary library"),
    STRING_TAG(FILTER, "Filter library"),
    MACHINE_TAG(AARCH64, BTI_PLT, nothing),
    MACHINE_TAG(AARCH64, PAC_PLT, nothing),
    MACHINE_TAG(AARCH64, VARIANT_PCS, address),
    MACHINE_TAG(PPC, GOT, address),
    MACHINE_TAG(PPC, OPT, address),
    MACHINE_TAG(PPC64, GLINK, address),
    MACHINE_TAG(PPC64, OPD, address),
    MACHINE_TAG(PPC64, OPDSZ, address),
    MACHINE_TAG(PPC64, OPT, address),
    Tag{DT_LOPROC + 1, "RISCV_VARIANT_CC", Style::address, "", EM_RISCV},
    MACHINE_TAG(MIPS, RLD_VERSION, number),
    MACHINE_TAG(MIPS, FLAGS, mips_flags),
    MACHINE_TAG(MIPS, BASE_ADDRESS, address),
    MACHINE_TAG(MIPS, LOCAL_GOTNO, number),
    MACHINE_TAG(MIPS, SYMTABNO, number),
    MACHINE_TAG(MIPS, UNREFEXTNO, number),
    MACHINE_TAG(MIPS, GOTSYM, address),
    MACHINE_TAG(MIPS, HIPAGENO, number),
    MACHINE_TAG(MIPS, RLD_MAP, address),
    MACHINE_TAG(MIPS, OPTIONS, address),
    MACHINE_TAG(MIPS, PLTGOT, address),
    MACHINE_TAG(MIPS, RWPLT, address),
    MACHINE_TAG(MIPS, RLD_MAP_REL, address),
    MACHINE_TAG(MIPS, XHASH, address),
};

#undef TAG
#undef STRING_TAG
#undef MACHINE_TAG

constexpr auto flag_names =
    std::to_array<std::string_view>({"ORIGIN", "SYMBOLIC", "TEXTREL", "BIND_NOW", "STATIC_TLS"});
constexpr auto flag_1_names = std::to_array<std::string_view>(
    {"NOW",        "GLOBAL",    "GROUP",     "NODELETE", "LOADFLTR", "INITFIRST",  "NOOPEN",    "ORIGIN",
     "DIRECT",     "TRANS",     "INTERPOSE", "NODEFLIB", "NODUMP",   "CONFALT",    "ENDFILTEE", "DISPRELDNE",
     "DISPRELPND", "NODIRECT",  "IGNMULDEF", "NOKSYMS",  "NOHDR",    "EDITED",     "NORELOC",   "SYMINTPOSE",
     "GLOBAUDIT",  "SINGLETON", "STUB",      "PIE",      "KMOD",     "WEAKFILTER", "NOCOMMON"});
constexpr auto mips_flag_names =
    std::to_array<std::string_view>({"QUICKSTART", "NOTPOT", "NO_LIBRARY_REPLACEMENT", "NO_MOVE", "SGI_ONLY"});

Tag find_tag(const Image& image, std::uint64_t value) {
  const auto* found = std::ranges::find_if(tags, [&](const Tag& tag) {
    return tag.value == value && (tag.machine == EM_NONE || tag.machine == image.machine());
  });
  return found == tags.end() ? Tag{} : *found;
}

void print_dynamic(const Image& image, Printer& out) {
  const Dynamic dynamic = read_dynamic(image);
  if (dynamic.entries.empty()) {
    out("\nThere is no dynamic section in this file.\n");
    return;
  }
  out("\nDynamic section at offset {} contains {}:\n", c_hex(dynamic.offset), entries(dynamic.entries.size()));
  out("  Tag        Type                         Name/Value\n");
  const int width = image.is_64_bit() ? 19 : 27;
  for (const DynamicEntry& entry : dynamic.entries) {
    const std::string name = tag_name(image, entry.tag);
    // readelf pads a name that is too long by as much as it is too long.
    const int padding = std::max(1, std::abs(width - static_cast<int>(name.size())));
    out(" 0x{:0{}x} ({}){:{}}{}\n", entry.tag, 2 * image.word_size(), name, "", padding,
        entry_value(image, dynamic, entry));
  }
}

Fields dynamic_fields(const Image& image) {
  const Dynamic dynamic = read_dynamic(image);
  Allowance allowance(image.file());
  Fields fields{{Kind::offset, "offset", c_hex(dynamic.offset), true}};
  for (const DynamicEntry& entry : dynamic.entries) {
    const std::string name = tag_name(image, entry.tag);
    fields.push_back({Kind::content, "entry", name, true});
    if (holds_string(image, entry.tag) && entry.value < dynamic.strings.bytes.size()) {
      fields.push_back({Kind::text, name, std::string(dynamic.strings.at(entry.value)), true,
                        used_as(Use::loaded, name, "the dynamic linker finds libraries by it")});
    } else {
      fields.push_back({Kind::content, name, entry_value(image, dynamic, entry), true});
    }
    allowance.spend(fields.back().value.size());
  }
  return fields;
}

void find_dynamic_omissions(const Image& image, Omissions& omissions) {
  const Dynamic dynamic = read_dynamic(image);
  for (const DynamicEntry& entry : dynamic.entries) {
    if (holds_string(image, entry.tag)) omissions.add_name(dynamic.strings, entry.value);
  }
}

}  // namespace

std::string tag_name(const Image& image, std::uint64_t value) {
  if (const Tag tag = find_tag(image, value); !tag.name.empty()) return std::string(tag.name);
  if (value >= DT_LOPROC && value <= DT_HIPROC) return fmt::format("Processor Specific: {:x}", value);
  if (value >= DT_LOOS && value <= DT_HIOS) return fmt::format("Operating System specific: {:x}", value);
  return fmt::format("<unknown>: {:x}", value);
}

bool holds_string(const Image& image, std::uint64_t tag) { return find_tag(image, tag).style == Style::string; }

std::string entry_value(const Image& image, const Dynamic& dynamic, const DynamicEntry& entry) {
  const Tag tag = find_tag(image, entry.tag);
  const std::uint64_t value = entry.value;
  switch (tag.style) {
    case Style::address: break;
    case Style::size: return fmt::format("{} (bytes)", value);
    case Style::number: return std::to_string(value);
    case Style::string:
      if (value >= dynamic.strings.bytes.size()) break;
      return fmt::format("{}: [{}]", tag.label, dynamic.strings.at(value));
    case Style::flags: return bit_names(value, flag_names, " ");
    case Style::flags_1: return "Flags: " + (value == 0 ? "None" : bit_names(value, flag_1_names, " "));
    case Style::mips_flags: return value == 0 ? "NONE" : bit_names(value, mips_flag_names, " ");
    case Style::tag: return tag_name(image, value);
    case Style::time:
      if (value > UINT32_MAX) break;
      return utc_time(static_cast<std::int64_t>(value)).replace(std::string_view("1970-01-01").size(), 1, "T");
    case Style::nothing:
      if (value != 0) break;
      return "";
  }
  return fmt::format("{:#x}", value);
}

void add_dynamic(const SharedImage& image, Views& views) {
  const Dynamic dynamic = read_dynamic(*image);
  add_table(image,
            {.option = "dynamic",
             .covers = {dynamic.bytes},
             .depends_on = {dynamic.strings.bytes, image->segment_table()},
             .print = print_dynamic,
             .omissions_title = "dynamic section details",
             .find_omissions = find_dynamic_omissions,
             .fields = dynamic_fields},
            views);
}

}  // namespace diffcause::elf
