// The tables that the data directories lead to hold addresses that count from the image base. Those need no base
// relocation, so only the layout of each table tells where they are.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/executable/pe/program.h"
#include "formats/executable/pe/tables.h"
#include "io/text.h"

namespace diffcause::executable::pe {
namespace {

using Role = LoadedSection::Role;

/// Base relocations have the types below 16.
enum FixupType : std::uint32_t { from_base = 16, file_offset, import_slot };

void read_x86_codes(const Image& image, Reader& entry, Unwinding& out) {
  out.size = entry.u32() - out.function;
  out.address = entry.u32();
  const Bytes codes = image.from(out.address);
  out.codes = codes.slice(0, 4 + 2 * align_up(codes.at(2), 2));
  out.continues = codes.at(0) >> 3U != 0;
}

void read_arm64_codes(const Image& image, Reader& entry, Unwinding& out) {
  const Bytes packed = entry.bytes(4);
  const std::uint32_t word = Reader(packed).u32();
  if ((word & 3U) != 0) {
    out.size = 4 * (word >> 2U & 0x7ffU);
    out.codes = packed;
    return;
  }
  out.address = word;
  Reader codes(image.from(word));
  const std::uint32_t header = codes.u32();
  const bool is_extended = header >> 22U == 0;
  const std::uint64_t epilogues = is_extended ? codes.u16() : header >> 22U & 0x1fU;
  const std::uint64_t words = is_extended ? codes.u16() & 0xffU : header >> 27U;
  out.size = 4 * (header & 0x3ffffU);
  out.codes = codes.skip(4 * (words + ((header >> 21U & 1U) != 0 ? 0 : epilogues))).since(0);
  out.continues = (header >> 20U & 1U) != 0;
}

class DirectoryReader {
 public:
  DirectoryReader(const Image& image, const Program& program, ProgramDetails& out)
      : image_(image), program_(program), out_(out), allowance_(image.file) {}

  void run(const Stamps& stamps) {
    add_places();
    add_exports();
    add_imports(Table::imports, 20, {0, 12, 16});
    add_imports(Table::delayed_imports, 32, {16, 4, 8, 12, 20, 24});
    add_slots();
    for (const Bytes& entry : stamps.debug_entries) add_debug_entry(entry);
    for (const Bytes& entry : stamps.resource_entries) add_address(image_.address_of(entry).value_or(0));
    add_guard_tables();
    add_unwinding();
    if (image_.entry_point != 0) out_.landmarks.push_back({.address = image_.base + image_.entry_point});
  }

 private:
  [[nodiscard]] std::uint64_t number_at(std::uint64_t place, std::size_t size = 4) const {
    return program_.number_at(image_.base + place, size).value_or(0);
  }

  [[nodiscard]] bool has_role(std::uint64_t address, Role role) const {
    const LoadedSection* section = program_.section_at(image_.base + address);
    return section != nullptr && section->role == role;
  }

  void add_address(std::uint64_t place) {
    allowance_.spend(sizeof(Fixup));
    const std::uint64_t target = number_at(place);
    if (target != 0 && image_.section_at(target) != nullptr && seen_.insert(place).second)
      out_.fixups.push_back(
          {.address = image_.base + place, .size = 4, .type = from_base, .target = image_.base + target});
  }

  /// A name lets the two sides' copies of a table find each other.
  void add_object(std::string name, std::uint64_t address) {
    if (has_role(address, Role::data))
      out_.landmarks.push_back({std::move(name), Landmark::Type::data, image_.base + address, 1});
  }

  void add_places() {
    AddressTable table{"places of tables"};
    for (std::size_t i = 0; i < image_.directories.size(); ++i) {
      const auto [address, size] = image_.directories[i];
      if (static_cast<Table>(i) == Table::certificates || (address == 0 && size == 0)) continue;
      const LoadedSection* section = program_.section_at(image_.base + address);
      const bool size_follows =
          section != nullptr && section->address == image_.base + address && section->size == size;
      table.rows.push_back(
          {directory_name(i) + (size_follows ? "" : fmt::format(" of {} bytes", size)), {image_.base + address}});
      add_object(directory_name(i), address);
    }
    out_.tables.push_back(std::move(table));
  }

  void add_exports() {
    for (const Export& item : read_exports(image_)) {
      if (!has_role(item.address, Role::code) && item.names.empty()) continue;
      out_.landmarks.push_back({item.names.empty() ? "" : item.names.front(),
                                has_role(item.address, Role::code) ? Landmark::Type::function : Landmark::Type::data,
                                image_.base + item.address});
    }
    if (image_.table(Table::exports).empty()) return;
    const std::uint64_t header = image_.directory(Table::exports).address;
    for (const unsigned offset : {12, 28, 32, 36}) add_address(header + offset);
    add_object("exported addresses", number_at(header + 28));
    for (const unsigned count : {20, 24}) {
      for (std::uint64_t i = 0; i < number_at(header + count); ++i) add_address(number_at(header + count + 8) + 4 * i);
    }
  }

  /// `offsets` are those of the addresses in a descriptor. The first is that of the lookup table.
  void add_imports(Table table, std::size_t descriptor_size, std::initializer_list<unsigned> offsets) {
    const std::size_t word = image_.pointer_size();
    for (std::size_t i = 0; i < image_.table(table).size() / descriptor_size; ++i) {
      const std::uint64_t descriptor = image_.directory(table).address + i * descriptor_size;
      // The size of the directory may take in the names after the empty descriptor that ends it.
      if (image_.table(table).slice(i * descriptor_size, descriptor_size).all_zero()) break;
      for (const unsigned offset : offsets) add_address(descriptor + offset);
      add_object(fmt::format("lookup table {} of {}", i, directory_name(static_cast<std::size_t>(table))),
                 number_at(descriptor + *offsets.begin()));
      for (std::uint64_t thunk = number_at(descriptor + *offsets.begin()); number_at(thunk, word) != 0; thunk += word) {
        allowance_.spend(word);
        if (number_at(thunk, word) >> 31U == 0) add_address(thunk);
      }
    }
  }

  void add_slots() {
    const auto word = static_cast<std::uint8_t>(image_.pointer_size());
    for (const Import& item : read_imports(image_)) {
      if (item.delayed) {
        add_object("__imp_" + item.name, item.slot);
      } else if (number_at(item.slot, word) == item.thunk && seen_.insert(item.slot).second) {
        out_.fixups.push_back({.address = image_.base + item.slot,
                               .size = word,
                               .type = import_slot,
                               .symbol = item.name + "@" + item.library});
      }
    }
  }

  void add_unwinding() {
    const std::vector<Unwinding> entries = read_unwinding(image_);
    if (!std::ranges::is_sorted(entries, {}, &Unwinding::function))
      throw BadInput("its exception table is out of order");
    AddressTable table{"unwind information"};
    for (const Unwinding& entry : entries) {
      allowance_.spend(entry.codes.size());
      out_.landmarks.push_back({.address = image_.base + entry.function, .size = entry.size});
      AddressTable::Row& row = table.rows.emplace_back(
          AddressTable::Row{"function",
                            {image_.base + entry.function},
                            fmt::format("{} bytes, codes {}", entry.size, to_hex(entry.codes.view())),
                            true});
      if (entry.address != 0 && !has_role(entry.address, Role::table))
        row.addresses.push_back(image_.base + entry.address);
    }
    out_.tables.push_back(std::move(table));
    if (std::ranges::any_of(entries, &Unwinding::continues)) add_handler_data(entries);
  }

  /// It lies between the unwind codes. Only the handler knows its layout, so whatever in there leads into the image
  /// counts as an address.
  void add_handler_data(const std::vector<Unwinding>& entries) {
    constexpr std::uint64_t longest = 4 * kibibyte;
    std::map<std::uint64_t, std::uint64_t> ends;
    for (const Unwinding& entry : entries) {
      if (entry.address != 0) ends[entry.address] = entry.address + entry.codes.size();
    }
    for (auto codes = ends.begin(); codes != ends.end(); ++codes) {
      const LoadedSection* section = program_.section_at(image_.base + codes->first);
      if (section == nullptr) continue;
      const std::uint64_t next = std::next(codes) != ends.end() ? std::next(codes)->first : UINT64_MAX;
      const std::uint64_t end = std::min({codes->second + longest, next, section->end() - image_.base});
      for (std::uint64_t place = codes->second; place + 4 <= end; place += 4) add_address(place);
    }
  }

  /// The load configuration lists the functions that may handle exceptions, and those that may be called indirectly.
  void add_guard_tables() {
    const std::size_t word = image_.pointer_size();
    if (image_.table(Table::load_configuration).empty()) return;
    const std::uint64_t header = image_.directory(Table::load_configuration).address;
    const auto field = [&](std::uint64_t offset, std::size_t size) {
      return offset + size <= number_at(header) ? number_at(header + offset, size) : 0;
    };
    const auto add_table = [&](std::uint64_t offset, std::uint64_t entry_size) {
      for (std::uint64_t i = 0; i < field(offset + word, word); ++i)
        add_address(field(offset, word) - image_.base + i * entry_size);
    };
    const std::uint64_t handlers = image_.is_64_bit ? 96 : 64;
    add_table(handlers, 4);
    add_table(handlers + 4 * word, 4 + (field(handlers + 6 * word, 4) >> 28U));
  }

  /// It says where its record is twice: in memory, and in the file.
  void add_debug_entry(const Bytes& entry) {
    const std::uint64_t place = image_.address_of(entry).value_or(0) + 20;
    const std::uint64_t record = number_at(place);
    if (record == 0 || image_.section_at(record) == nullptr) return;
    add_address(place);
    add_object(fmt::format("debug record {}", number_at(place - 8)), record);
    if (image_.file.offset_of(image_.from(record)) == number_at(place + 4))
      out_.fixups.push_back(
          {.address = image_.base + place + 4, .size = 4, .type = file_offset, .target = image_.base + record});
  }

  const Image& image_;
  const Program& program_;
  ProgramDetails& out_;
  Allowance allowance_;
  std::set<std::uint64_t> seen_;
};

}  // namespace

std::vector<Unwinding> read_unwinding(const Image& image) {
  std::vector<Unwinding> all;
  if (!image.is_64_bit) return all;
  for (Reader entries(image.table(Table::exceptions)); !entries.at_end();) {
    Unwinding& entry = all.emplace_back(Unwinding{.function = entries.u32()});
    (image.machine == cpu::arm64 ? read_arm64_codes : read_x86_codes)(image, entries, entry);
  }
  return all;
}

void add_directories(const Image& image, const Stamps& stamps, const Program& program, ProgramDetails& out) {
  DirectoryReader(image, program, out).run(stamps);
}

}  // namespace diffcause::executable::pe
