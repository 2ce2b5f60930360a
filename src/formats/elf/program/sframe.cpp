// .sframe tells a profiler how to walk the stack, more simply than .eh_frame does. A header is followed by an index
// with an entry for each function, and by the rules that those entries lead to, one for each stretch of a function.
//
// Version 2 added a field to the entries. Version 3 widened the address, and moved the fields that a search does not
// need to the front of the rules. GNU ld merges the tables of its inputs; other linkers put them end to end.

#include <fmt/format.h>

#include <algorithm>

#include "formats/elf/program/program.h"
#include "io/errors.h"
#include "io/range.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

constexpr std::uint16_t magic = 0xdee2;
constexpr std::uint8_t sorted_flag = 1;
constexpr std::uint8_t counts_from_field_flag = 4;

/// Reads one header and what belongs to it.
class StackTraceTable {
 public:
  /// `in` reads the section, and stands at the header.
  StackTraceTable(const Loaded& file, const LoadedSection& section, Reader& in, TableFixups& fixups)
      : file_(file), section_(section), in_(in), fixups_(fixups), start_(in.position()) {}

  void read(std::vector<AddressTable::Row>& rows) {
    if (in_.u16() != magic) in_.fail("no SFrame header");
    version_ = in_.u8();
    flags_ = in_.u8();
    if (version_ < 1 || version_ > 3) in_.fail("an unknown version of SFrame");
    const std::string_view conventions = in_.text(3);
    const std::uint8_t extension_size = in_.u8();
    const std::uint32_t function_count = in_.u32();
    const std::uint32_t rule_count = in_.u32();
    const std::uint32_t rules_size = in_.u32();
    const std::uint32_t index_offset = in_.u32();
    const std::uint32_t rules_offset = in_.u32();
    rows.push_back({fmt::format("version {}, flags {:#x}, conventions {}{}", version_, flags_, to_hex(conventions),
                                to_hex(in_.text(extension_size)))});

    const std::size_t index_start = in_.position();
    rules_ = section_.bytes.slice(index_start + rules_offset, rules_size);
    std::uint64_t previous = 0;
    for (std::uint32_t i = 0; i < function_count; ++i) {
      rows.push_back(read_function());
      const std::uint64_t address = rows.back().addresses.front();
      if (is_merged() && address < previous) in_.fail("the SFrame index is out of order");
      previous = address;
    }
    if (index_offset != 0 || in_.position() != index_start + rules_offset || rules_read_ != rule_count ||
        !uses_all_rules())
      in_.fail("the parts of an SFrame table do not add up");
    in_.skip(rules_size);
  }

 private:
  /// Only a linker sorts the index.
  [[nodiscard]] bool is_merged() const { return (flags_ & sorted_flag) != 0 && !file_.is_object(); }

  std::uint64_t read_address(std::string& text) {
    const std::uint64_t place = section_.address + in_.position();
    const std::int64_t distance = in_.signed_number(version_ == 3 ? 8 : 4);
    if (const Fixup* fixup = fixups_.take(place)) {
      text += fmt::format("{}{:+} by {} from {}, ", file_.counted(fixup->symbol.view()), fixup->addend, fixup->type,
                          distance);
      return fixup->target.value_or(0);
    }
    // An assembler always counts from the field, whatever its flags say.
    return distance + (is_merged() && (flags_ & counts_from_field_flag) == 0 ? section_.address + start_ : place);
  }

  AddressTable::Row read_function() {
    AddressTable::Row row{.text = "how to trace the stack", .only_dependent = true};
    row.addresses = {read_address(row.dependent)};
    const std::uint32_t size = in_.u32();
    const std::uint32_t offset = in_.u32();
    Reader rules = file_.image.reader(rules_.from(offset));
    const std::uint32_t count = version_ == 3 ? rules.u16() : in_.u32();
    const Bytes attributes = version_ == 3 ? rules.bytes(3) : in_.bytes(version_ == 2 ? 4 : 1);

    const std::size_t first_rule = rules.position();
    const unsigned position_code = attributes.at(0) & 0xfU;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint8_t shape = rules.skip(std::uint64_t{1} << position_code).u8();
      rules.skip((shape >> 1U & 0xfU) << (shape >> 5U & 3U));
    }
    rules_read_ += count;
    if (rules.position() > 0) used_.push_back({offset, offset + rules.position()});
    row.dependent += file_.counted(
        fmt::format("{} {} for {} bytes", to_hex(attributes.view()), to_hex(rules.since(first_rule).view()), size));
    return row;
  }

  bool uses_all_rules() {
    std::ranges::sort(used_, {}, &Range::begin);
    std::size_t end = 0;
    for (const Range& range : used_) {
      if (range.begin != end) return false;
      end = range.end;
    }
    return end == rules_.size();
  }

  const Loaded& file_;
  const LoadedSection& section_;
  Reader& in_;
  TableFixups& fixups_;
  std::size_t start_;
  std::uint8_t version_ = 0;
  std::uint8_t flags_ = 0;
  Bytes rules_;
  std::vector<Range> used_;  ///< of `rules_`
  std::uint64_t rules_read_ = 0;
};

}  // namespace

void add_stack_trace_tables(const Loaded& file, ProgramDetails& out) {
  AddressTable table{"stack trace tables"};
  TableFixups fixups(out.fixups);
  for (const LoadedSection& section : file.program.sections) {
    if (section.name != ".sframe" || section.role != LoadedSection::Role::table) continue;
    try {
      Reader in = file.image.reader(section.bytes);
      for (std::size_t next = 0;
           (next = section.bytes.view().find_first_not_of('\0', in.position())) != std::string::npos;)
        StackTraceTable(file, section, in.seek(next), fixups).read(table.rows);
    } catch (const BadInput& error) {
      table.rows.push_back(opaque_row(error.what(), section.bytes));
    }
  }
  fixups.remove_taken();
  out.tables.push_back(std::move(table));
}

}  // namespace diffcause::elf
