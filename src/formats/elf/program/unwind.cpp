// .eh_frame tells how to unwind each function, and so survives stripping as a list of functions. It is a run of
// records: CIEs, which hold what several functions share, and an FDE for each function. .eh_frame_hdr indexes the FDEs.

#include <fmt/format.h>

#include <algorithm>

#include "formats/code/scanners.h"
#include "formats/elf/program/program.h"
#include "io/errors.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

using namespace std::string_view_literals;

constexpr std::uint8_t omitted = 0xff;
constexpr std::uint8_t relative_to_itself = 0x10;

struct Cie {
  std::string text;  ///< its bytes, less the address of the personality routine
  std::optional<std::uint64_t> personality;
  bool has_data = false;
  std::uint8_t function_encoding = 0;
  std::uint8_t handlers_encoding = omitted;
  bool used = false;
};

/// Records are padded with instructions that are zero, and do nothing.
std::string instructions(Reader& record) { return to_hex(trim_end(record.text(record.remaining()), "\0"sv)); }

class FrameReader {
 public:
  FrameReader(const Loaded& file, const LoadedSection& section, ProgramDetails& out)
      : file_(file), section_(section), out_(out), fixups_(out.fixups) {}

  void read(AddressTable& table) {
    Reader records = file_.image.reader(section_.bytes);
    while (records.remaining() >= 4) {
      const std::size_t start = records.position();
      const std::uint32_t length = records.u32();
      if (length == 0) continue;
      Reader record = file_.image.reader(section_.bytes.slice(0, records.skip(length).position()));
      const std::uint32_t distance = record.seek(start + 4).u32();
      if (distance == 0) {
        cies_[start] = read_cie(record);
      } else if (const auto cie = cies_.find(start + 4 - distance); cie != cies_.end()) {
        table.rows.push_back(read_fde(record, cie->second));
        index_.emplace_back(table.rows.back().addresses.front(), section_.address + start);
      } else {
        record.fail("an unwind entry has no CIE");
      }
    }
    if (!records.at_end()) table.rows.push_back(opaque_row("end of .eh_frame", records.bytes(records.remaining())));
    for (const auto& [offset, cie] : cies_) {
      if (!cie.used) table.rows.push_back({"unused CIE " + cie.text});
    }
    fixups_.remove_taken();
  }

  /// Whether `header` is just the sorted list of the entries.
  [[nodiscard]] bool matches(const LoadedSection& header) {
    std::ranges::sort(index_);
    Reader reader = file_.image.reader(header.bytes);
    const auto next = [&] { return header.address + reader.signed_number(4); };
    return header.bytes.size() == 12 + 8 * index_.size() && reader.text(4) == "\x01\x1b\x03\x3b" &&
           next() + 4 == section_.address && reader.u32() == index_.size() &&
           std::ranges::all_of(index_,
                               [&](const auto& entry) { return next() == entry.first && next() == entry.second; });
  }

 private:
  std::uint64_t read_number(Reader& record, std::uint8_t encoding) const {
    switch (encoding & 0x0fU) {
      case 0x00: return record.number(file_.image.word_size());
      case 0x03: return record.u32();
      case 0x0b: return record.signed_number(4);
      case 0x04:
      case 0x0c: return record.u64();
      default: record.fail("an unwind entry has an unusual encoding");
    }
  }

  /// A routine that is known only by name stays a fixup, and adds its name to `text`.
  std::optional<std::uint64_t> read_address(Reader& record, std::uint8_t encoding, std::string& text) {
    const std::uint64_t place = section_.address + record.position();
    const std::uint64_t stored = read_number(record, encoding);
    if (const Fixup* fixup = fixups_.take(place)) {
      text += fmt::format(" {}{:+} ", file_.counted(fixup->symbol.view()), fixup->addend);
      return fixup->target;
    }
    return stored == 0 ? std::nullopt : std::optional(stored + ((encoding & 0x70U) == relative_to_itself ? place : 0));
  }

  Cie read_cie(Reader& record) {
    const std::size_t start = record.position();
    const std::uint8_t version = record.u8();
    const std::string_view augmentation = record.c_string();
    record.uleb128();
    record.sleb128();
    version == 1 ? record.u8() : record.uleb128();
    Cie cie{.has_data = augmentation.starts_with('z')};
    if (cie.has_data) record.uleb128();
    cie.text = to_hex(record.since(start).view());
    for (const char letter : cie.has_data ? augmentation : "") {
      if (letter != 'R' && letter != 'L' && letter != 'P') continue;
      const std::uint8_t encoding = record.u8();
      cie.text += fmt::format("{:02x}", encoding);
      if (letter == 'R') cie.function_encoding = encoding;
      if (letter == 'L') cie.handlers_encoding = encoding;
      if (letter == 'P') cie.personality = read_address(record, encoding, cie.text);
    }
    cie.text += instructions(record);
    return cie;
  }

  AddressTable::Row read_fde(Reader& record, Cie& cie) {
    cie.used = true;
    AddressTable::Row row{.text = "how to unwind", .only_dependent = true};
    const std::uint64_t start = read_address(record, cie.function_encoding, row.dependent).value_or(0);
    // Where a linker may still shorten code, the length is left to it too.
    const bool length_is_open = fixups_.take(section_.address + record.position()) != nullptr;
    const std::uint64_t length = read_number(record, cie.function_encoding);
    row.addresses = {start};
    if (cie.personality) row.addresses.push_back(*cie.personality);
    if (cie.has_data) row.dependent += std::to_string(record.uleb128());
    if (cie.handlers_encoding != omitted) {
      if (const auto handlers = read_address(record, cie.handlers_encoding, row.dependent))
        row.addresses.push_back(*handlers);
    }

    const LoadedSection* code = file_.program.section_at(start);
    const bool holds_stubs = code != nullptr && code->name.starts_with(".plt") && start + length == code->end();
    if (!holds_stubs && !length_is_open && length > 0) out_.landmarks.push_back({.address = start, .size = length});
    if (file_.extent != Extent::everything) return row;
    row.dependent += fmt::format(" {} {} for {}", file_.counted(cie.text), instructions(record),
                                 holds_stubs ? "all stubs" : std::to_string(length) + " bytes");
    return row;
  }

  const Loaded& file_;
  const LoadedSection& section_;
  ProgramDetails& out_;
  std::map<std::size_t, Cie> cies_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> index_;  ///< of each function, and its FDE
  TableFixups fixups_;
};

/// MIPS's .pdr describes the frame of each function in 32 bytes, which start with its address.
void add_mips_frames(const Loaded& file, const Section& section, AddressTable& table) {
  Reader reader = file.image.reader(section.bytes);
  while (!file.is_object() && reader.remaining() >= 32) {
    const std::uint64_t address = reader.u32();
    table.rows.push_back({"frame", {address}, to_hex(reader.text(28)), true});
  }
  if (!reader.at_end()) table.rows.push_back(opaque_row(section.name, reader.bytes(reader.remaining())));
}

}  // namespace

void add_unwind_tables(const Loaded& file, ProgramDetails& out) {
  AddressTable table{"unwind tables"};
  std::optional<FrameReader> frames;
  for (const LoadedSection& section : file.program.sections) {
    if (section.name != ".eh_frame" || section.role != LoadedSection::Role::table) continue;
    try {
      frames.emplace(file, section, out).read(table);
    } catch (const BadInput& error) {
      table.rows.push_back(opaque_row(error.what(), section.bytes));
    }
  }
  for (const LoadedSection& section : file.program.sections) {
    if (section.name == ".eh_frame_hdr" && !(frames && frames->matches(section)))
      table.rows.push_back(opaque_row(section.name, section.bytes));
  }
  for (const Section& section : file.image.sections()) {
    if (is_mips_frame_table(section)) add_mips_frames(file, section, table);
  }
  out.tables.push_back(std::move(table));
}

}  // namespace diffcause::elf
