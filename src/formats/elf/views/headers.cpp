// The file header and the program headers.

#include <array>

#include "formats/elf/dynamic.h"
#include "formats/elf/views/machines.h"
#include "formats/elf/views/names.h"
#include "formats/elf/views/table.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

constexpr auto os_abis = std::to_array<Named>({
    {ELFOSABI_SYSV, "UNIX - System V"},
    {ELFOSABI_HPUX, "UNIX - HP-UX"},
    {ELFOSABI_NETBSD, "UNIX - NetBSD"},
    {ELFOSABI_GNU, "UNIX - GNU"},
    {ELFOSABI_SOLARIS, "UNIX - Solaris"},
    {ELFOSABI_AIX, "UNIX - AIX"},
    {ELFOSABI_IRIX, "UNIX - IRIX"},
    {ELFOSABI_FREEBSD, "UNIX - FreeBSD"},
    {ELFOSABI_TRU64, "UNIX - TRU64"},
    {ELFOSABI_MODESTO, "Novell - Modesto"},
    {ELFOSABI_OPENBSD, "UNIX - OpenBSD"},
});

constexpr auto segment_types = std::to_array<Named>({
    {PT_NULL, "NULL"},
    {PT_LOAD, "LOAD"},
    {PT_DYNAMIC, "DYNAMIC"},
    {PT_INTERP, "INTERP"},
    {PT_NOTE, "NOTE"},
    {PT_SHLIB, "SHLIB"},
    {PT_PHDR, "PHDR"},
    {PT_TLS, "TLS"},
    {PT_GNU_EH_FRAME, "GNU_EH_FRAME"},
    {PT_GNU_STACK, "GNU_STACK"},
    {PT_GNU_RELRO, "GNU_RELRO"},
    {PT_GNU_PROPERTY, "GNU_PROPERTY"},
    {0x6474e554, "GNU_SFRAME"},
    {0x65a3dbe6, "OPENBSD_RANDOMIZE"},
    {0x65a3dbe7, "OPENBSD_WXNEEDED"},
    {0x65a41be6, "OPENBSD_BOOTDATA"},
});

constexpr auto machine_segment_types = std::to_array<MachineName>({
    {EM_ARM, PT_ARM_EXIDX, "EXIDX"},
    {EM_AARCH64, PT_LOPROC, "AARCH64_ARCHEXT"},
    {EM_AARCH64, PT_LOPROC + 2, "AARCH64_MEMTAG_MTE"},
    {EM_MIPS, PT_MIPS_REGINFO, "REGINFO"},
    {EM_MIPS, PT_MIPS_RTPROC, "RTPROC"},
    {EM_MIPS, PT_MIPS_OPTIONS, "OPTIONS"},
    {EM_MIPS, PT_MIPS_ABIFLAGS, "ABIFLAGS"},
    {EM_RISCV, PT_LOPROC + 3, "RISCV_ATTRIBUTES"},
    {EM_S390, PT_LOPROC, "S390_PGSTE"},
});

constexpr std::size_t segment_type_width = 14;

std::string file_type(const Image& image) {
  const std::uint16_t type = image.header().type;
  switch (type) {
    case ET_NONE: return "NONE (None)";
    case ET_REL: return "REL (Relocatable file)";
    case ET_EXEC: return "EXEC (Executable file)";
    case ET_CORE: return "CORE (Core file)";
    case ET_DYN:
      return (read_dynamic(image).value_of(DT_FLAGS_1).value_or(0) & DF_1_PIE) != 0
                 ? "DYN (Position-Independent Executable file)"
                 : "DYN (Shared object file)";
    default:
      if (type >= ET_LOPROC) return fmt::format("Processor Specific: ({:x})", type);
      return type >= ET_LOOS ? fmt::format("OS Specific: ({:x})", type) : fmt::format("<unknown>: {:x}", type);
  }
}

void print_file_header(const Image& image, Printer& out) {
  const Header& header = image.header();
  const auto line = [&](std::string_view label, const std::string& value) { out("  {:<35}{}\n", label, value); };
  // A number that does not fit the header is kept in section 0, and is shown in brackets.
  const Section* first = image.section_at(0);
  const auto extended = [&](std::uint16_t stored, std::uint16_t escape, auto Section::* field) {
    return first != nullptr && stored == escape ? fmt::format("{} ({})", stored, first->*field)
                                                : std::to_string(stored);
  };

  out("ELF Header:\n  Magic:   ");
  for (std::size_t i = 0; i < EI_NIDENT; ++i) out("{:02x} ", header.bytes.at(i));
  out("\n");
  line("Class:", image.is_64_bit() ? "ELF64" : "ELF32");
  line("Data:", fmt::format("2's complement, {} endian", image.byte_order() == std::endian::big ? "big" : "little"));
  const std::uint8_t version = header.bytes.at(EI_VERSION);
  const std::string_view remark = version == EV_CURRENT ? " (current)" : " <unknown>";
  line("Version:", fmt::format("{}{}", version, version == EV_NONE ? "" : remark));
  const std::string os_abi(name_of(image.os_abi(), os_abis));
  line("OS/ABI:", os_abi.empty() ? fmt::format("<unknown: {:x}>", image.os_abi()) : os_abi);
  line("ABI Version:", std::to_string(header.bytes.at(EI_ABIVERSION)));
  line("Type:", file_type(image));
  line("Machine:", machine_name(header.machine));
  line("Version:", fmt::format("{:#x}", header.version));
  line("Entry point address:", fmt::format("{:#x}", header.entry));
  line("Start of program headers:", fmt::format("{} (bytes into file)", header.segments_offset));
  line("Start of section headers:", fmt::format("{} (bytes into file)", header.sections_offset));
  line("Flags:", fmt::format("{:#x}{}", header.flags, machine_flag_names(header.machine, header.flags)));
  line("Size of this header:", fmt::format("{} (bytes)", header.size));
  line("Size of program headers:", fmt::format("{} (bytes)", header.segment_entry_size));
  line("Number of program headers:", extended(header.segment_count, PN_XNUM, &Section::info));
  line("Size of section headers:", fmt::format("{} (bytes)", header.section_entry_size));
  line("Number of section headers:", extended(header.section_count, 0, &Section::size));
  line("Section header string table index:", extended(header.names_index, SHN_XINDEX, &Section::link));
}

bool may_hold(const Segment& segment, const Section& section) {
  const std::uint32_t type = segment.type;
  if (section.has(SHF_TLS)) {
    // Zeroed thread-local data takes no room in what is loaded.
    const bool loaded = section.type != SHT_NOBITS && (type == PT_LOAD || type == PT_GNU_RELRO);
    if (type != PT_TLS && !loaded) return false;
  } else if (type == PT_TLS || type == PT_PHDR) {
    return false;
  }
  const bool in_memory =
      type == PT_LOAD || type == PT_DYNAMIC || type == PT_GNU_EH_FRAME || type == PT_GNU_STACK || type == PT_GNU_RELRO;
  return section.has(SHF_ALLOC) || !in_memory;
}

bool holds(const Segment& segment, const Section& section) {
  const auto inside = [&](std::uint64_t start, std::uint64_t base, std::uint64_t room) {
    if (start < base || section.size > room || start - base > room - section.size) return false;
    if (section.size > 0 || room == 0) return true;
    // An empty section at an edge belongs to the neighbour.
    const bool tight = segment.type == PT_DYNAMIC || segment.type == PT_NOTE;
    return start - base < room && (start > base || !tight);
  };
  return may_hold(segment, section) &&
         (section.type == SHT_NOBITS || inside(section.offset, segment.offset, segment.file_size)) &&
         (!section.has(SHF_ALLOC) || inside(section.address, segment.address, segment.memory_size));
}

void print_mapping(const Image& image, Printer& out) {
  // It tries every pair, and tells nothing that the two tables do not.
  constexpr std::uint64_t most_pairs = 4'000'000;
  const std::uint64_t pairs = std::uint64_t{image.segments().size()} * image.sections().size();
  if (image.section_names().bytes.empty() || pairs > most_pairs) return;
  out("\n Section to Segment mapping:\n  Segment Sections...\n");
  for (std::size_t i = 0; i < image.segments().size(); ++i) {
    out("   {:02}     ", i);
    for (const Section& section : image.sections()) {
      if (section.index != 0 && holds(image.segments()[i], section)) out("{} ", printable(section.name));
    }
    out("\n");
  }
}

void print_program_headers(const Image& image, Printer& out) {
  const std::size_t count = image.segments().size();
  if (count == 0) {
    out("\nThere are no program headers in this file.\n");
    return;
  }
  out("\nElf file type is {}\nEntry point {:#x}\n", file_type(image), image.header().entry);
  out("There {} {} program header{}, starting at offset {}\n\nProgram Headers:\n", count == 1 ? "is" : "are", count,
      count == 1 ? "" : "s", image.header().segments_offset);
  out("  Type           Offset   {} Flg Align\n", image.is_64_bit()
                                                      ? "VirtAddr           PhysAddr           FileSiz  MemSiz  "
                                                      : "VirtAddr   PhysAddr   FileSiz MemSiz ");
  const Segment* interpreter = image.segment_of_type(PT_INTERP);
  for (const Segment& segment : image.segments()) {
    const auto flag = [&](std::uint32_t bit, char letter) { return (segment.flags & bit) != 0 ? letter : ' '; };
    out("  {0:<{1}.{1}} 0x{2:06x} ", segment_type(image, segment.type), segment_type_width, segment.offset);
    out("0x{1:0{0}x} 0x{2:0{0}x} ", 2 * image.word_size(), segment.address, segment.physical_address);
    out("0x{1:0{0}x} 0x{2:0{0}x} ", image.is_64_bit() ? 6 : 5, segment.file_size, segment.memory_size);
    out("{}{}{} {}\n", flag(PF_R, 'R'), flag(PF_W, 'W'), flag(PF_X, 'E'), c_hex(segment.alignment));
    if (&segment == interpreter && !segment.bytes.empty()) {
      out("      [Requesting program interpreter: {}]\n", until_nul(segment.bytes.view()));
    }
  }
  print_mapping(image, out);
}

Fields segment_fields(const Image& image) {
  Fields fields;
  for (const Segment& segment : image.segments()) {
    const std::string type = segment_type(image, segment.type);
    fields.push_back({Kind::content, "segment",
                      fmt::format("{} at {:#x}, {:#x} and {:#x}, sizes {:#x} and {:#x}, aligned to {:#x}", type,
                                  segment.offset, segment.address, segment.physical_address, segment.file_size,
                                  segment.memory_size, segment.alignment),
                      true});
    fields.push_back({segment.type == PT_GNU_STACK ? Kind::linking : Kind::content, "flags of " + type,
                      c_hex(segment.flags & (PF_R | PF_W | PF_X)), true});
  }
  if (const Segment* interpreter = image.segment_of_type(PT_INTERP)) {
    fields.push_back({Kind::text, "interpreter", std::string(until_nul(interpreter->bytes.view())), true,
                      used_as(Use::loaded, "", "the kernel runs it to load the program")});
  }
  return fields;
}

void find_segment_omissions(const Image& image, Omissions& omissions) {
  for (std::size_t i = 0; i < image.segments().size(); ++i) {
    const Segment& segment = image.segments()[i];
    if (segment_type(image, segment.type).size() >= segment_type_width) {
      omissions.add(Kind::content, "type of a segment", c_hex(segment.type));
    }
    if (segment.flags > (PF_R | PF_W | PF_X)) {
      omissions.add(Kind::content, fmt::format("flags of segment {}", i), c_hex(segment.flags));
    }
  }
}

}  // namespace

std::string segment_type(const Image& image, std::uint32_t type) {
  std::string_view name = name_of(type, segment_types);
  if (name.empty()) name = name_of(image.machine(), type, machine_segment_types);
  if (!name.empty()) return std::string(name);
  if (type >= PT_LOPROC && type <= PT_HIPROC) return "LOPROC+" + c_hex(type - PT_LOPROC);
  if (type >= PT_LOOS && type <= PT_HIOS) return "LOOS+" + c_hex(type - PT_LOOS);
  return fmt::format("<unknown>: {:x}", type);
}

void add_file_header(const SharedImage& image, Views& views) {
  add_table(image,
            {.option = "file-header",
             .covers = {image->header().bytes},
             .depends_on = {read_dynamic(*image).bytes},
             .print = print_file_header},
            views);
}

void add_program_headers(const SharedImage& image, Views& views) {
  const Segment* interpreter = image->segment_of_type(PT_INTERP);
  add_table(image,
            {.option = "program-header",
             .covers = {image->segment_table()},
             .depends_on = {read_dynamic(*image).bytes, interpreter != nullptr ? interpreter->bytes : Bytes()},
             .print = print_program_headers,
             .omissions_title = "program header details",
             .find_omissions = find_segment_omissions,
             .fields = segment_fields},
            views);
}

}  // namespace diffcause::elf
