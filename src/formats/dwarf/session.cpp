#include "formats/dwarf/session.h"

#include <dwarf.h>

#include "io/errors.h"

namespace diffcause::dwarf {
namespace {

/// Lays out a 64-bit ELF file: its header, the section headers, and then the contents.
class ImageWriter {
 public:
  explicit ImageWriter(const Sections& sections) : order_(sections.byte_order) {
    std::string names(1, '\0');
    std::size_t size = 0;
    for (const auto& [name, bytes] : sections.by_name) {
      names.append(name).push_back('\0');
      size += bytes.size() + guard_size;
    }
    const std::size_t count = sections.by_name.size() + 2;
    std::size_t offset = sizeof(Elf64_Ehdr) + count * sizeof(Elf64_Shdr);
    image_.reserve(offset + names.size() + size);
    put_file_header(count);
    put_section_header(0, SHT_NULL, 0, 0);
    put_section_header(0, SHT_STRTAB, offset, names.size());
    offset += names.size();
    std::size_t name_offset = 1;
    for (const auto& [name, bytes] : sections.by_name) {
      put_section_header(name_offset, SHT_PROGBITS, offset, bytes.size());
      name_offset += name.size() + 1;
      offset += bytes.size() + guard_size;
    }
    image_ += names;
    for (const auto& [name, bytes] : sections.by_name) image_.append(bytes.view()).append(guard_size, '\0');
  }

  std::string take() { return std::move(image_); }

 private:
  /// Zeros after each section end a string that lacks its terminator, which libdw does not check.
  static constexpr std::size_t guard_size = 16;

  template <std::size_t Width>
  void put(std::initializer_list<std::uint64_t> values) {
    for (const std::uint64_t value : values) {
      for (std::size_t i = 0; i < Width; ++i) {
        image_ += static_cast<char>(value >> 8 * (order_ == std::endian::little ? i : Width - 1 - i));
      }
    }
  }

  void put_file_header(std::size_t section_count) {
    image_ += ELFMAG;
    put<1>({ELFCLASS64, order_ == std::endian::little ? 1U : 2U, EV_CURRENT});
    image_.resize(EI_NIDENT);
    put<2>({ET_DYN, EM_NONE});
    put<4>({EV_CURRENT});
    put<8>({0, 0, sizeof(Elf64_Ehdr)});
    put<4>({0});
    put<2>({sizeof(Elf64_Ehdr), 0, 0, sizeof(Elf64_Shdr), section_count, 1});
  }

  void put_section_header(std::size_t name, std::uint32_t type, std::size_t offset, std::size_t size) {
    put<4>({name, type});
    put<8>({0, 0, offset, size, 0, 1, 0});
  }

  std::endian order_;
  std::string image_;
};

Allowance allowance_for(const Sections& sections) {
  Bytes largest;
  for (const auto& [name, bytes] : sections.by_name) {
    if (bytes.size() > largest.size()) largest = bytes;
  }
  return Allowance(largest);
}

}  // namespace

Session::Session(const Sections& sections, std::unique_ptr<Session> alternate)
    : alternate_(std::move(alternate)), image_(ImageWriter(sections).take()), allowance_(allowance_for(sections)) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  elf_.reset(elf_memory(image_.data(), image_.size()));
  if (elf_) dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  if (!dwarf_) fail();
  if (alternate_) dwarf_setalt(dwarf_.get(), alternate_->dwarf_.get());
}

std::vector<Unit> Session::units() {
  std::vector<Unit> units;
  // Asking for no second entry keeps libdw from looking for the file of a split unit.
  Dwarf_CU* position = nullptr;
  Dwarf_Die root{};
  int status = 0;
  while ((status = dwarf_get_units(dwarf_.get(), position, &position, nullptr, nullptr, &root, nullptr)) == 0) {
    if (root.addr == nullptr) throw BadInput("DWARF unit of an unknown version or type");
    const Unit& unit = units.emplace_back(Unit{root, std::string(string_of(root, DW_AT_name)),
                                               std::string(string_of(root, DW_AT_comp_dir)),
                                               std::string(string_of(root, DW_AT_producer))});
    allowance_.spend(unit.name.size() + unit.directory.size() + unit.producer.size());
  }
  if (status < 0) fail();
  return units;
}

void fail() { throw BadInput(std::string("unreadable DWARF: ") + dwarf_errmsg(-1)); }

std::string_view string_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found{};
  const char* text = dwarf_formstring(dwarf_attr(&entry, attribute, &found));
  return text != nullptr ? text : "";
}

}  // namespace diffcause::dwarf
