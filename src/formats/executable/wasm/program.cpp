#include "formats/executable/wasm/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "formats/executable/wasm/custom.h"

namespace diffcause::wasm {
namespace {

/// Relocations have the types below these.
enum FixupType : std::uint32_t { imported_function = 256, function_type };

void put_number(std::string& bytes, std::size_t at, std::uint64_t value, std::size_t width) {
  bytes.resize(std::max(bytes.size(), at + width));
  for (std::size_t i = 0; i < width; ++i) bytes[at + i] = static_cast<char>(value >> 8 * i);
}

/// Writes the functions in their steady form, and applies the relocations.
class Translation {
 public:
  explicit Translation(const Contents& contents)
      : contents_(contents), module_(contents.module), allowance_(module_.file) {
    for (const Body& body : module_.bodies) add_function(body);
    starts.push_back(code.size());
    if (code.size() > UINT32_MAX) throw BadInput("it has too much code");
    for (const auto& [place, index] : calls_) put_number(code, place, starts[index], 4);
    for (std::size_t i = 0; i < module_.segments.size(); ++i) relocate_segment(i);
    if (relocations_used_ != contents.linking.relocations.size())
      throw BadInput("a relocation lies in no instruction and in no data");
  }

  std::string code;
  std::vector<std::uint64_t> starts;  ///< of the functions in `code`, and its end
  std::vector<Fixup> fixups;

 private:
  void add_remark(const std::string& text) {
    allowance_.spend(text.size());
    code += static_cast<char>(remark);
    put_number(code, code.size(), text.size(), 4);
    code += text;
  }

  void add_fixup(Fixup fixup) {
    allowance_.spend(fixup.symbol.size());
    fixups.push_back(std::move(fixup));
  }

  void add_function(const Body& body) {
    starts.push_back(code.size());
    add_remark(module_.type_text(body.type));
    Reader reader(body.bytes);
    for (std::uint32_t groups = read_index(reader); groups > 0; --groups) {
      const std::uint32_t count = read_index(reader);
      add_remark(fmt::format("local {} x {}", read_value_type(reader), count));
    }
    while (!reader.at_end()) {
      const std::size_t start = reader.position();
      Instruction instruction = read_instruction(reader, {module_.word_size});
      if (instruction.operand == Instruction::Operand::none)
        instruction.operand_start = instruction.operand_end = reader.position();
      add_instruction(instruction, body.bytes, start, reader.position());
    }
  }

  void add_instruction(const Instruction& instruction, const Bytes& body, std::size_t start, std::size_t end) {
    const std::uint64_t address = code_address + code.size();
    code += body.view().substr(start, instruction.operand_start - start);
    bool is_relocated = false;
    const auto& relocations = contents_.linking.relocations;
    for (auto next = relocations.lower_bound(body.offset() + start);
         next != relocations.end() && next->first < body.offset() + end; ++next) {
      const std::uint64_t position = next->first - body.offset();
      const bool is_operand = position == instruction.operand_start;
      is_relocated = is_relocated || is_operand;
      relocate(next->second, address + position - start, is_operand ? instruction.width : 0);
    }
    put_number(code, code.size(), is_relocated ? 0 : resolve(instruction), instruction.width);
    code += body.view().substr(instruction.operand_end, end - instruction.operand_end);
  }

  /// What the steady form holds for an operand, which is about to be written.
  std::uint64_t resolve(const Instruction& instruction) {
    const std::vector<std::string>& imports = module_.imports.front();
    const std::uint64_t address = code_address + code.size();
    const std::uint64_t value = instruction.value;
    if (instruction.operand == Instruction::Operand::type) {
      add_fixup({.address = address, .size = 4, .type = function_type, .symbol = module_.type_text(value)});
    } else if (instruction.operand != Instruction::Operand::function) {
      return value;
    } else if (value < imports.size()) {
      add_fixup({.address = address, .size = 4, .type = imported_function, .symbol = imports[value]});
    } else if (value - imports.size() < module_.bodies.size()) {
      calls_.emplace_back(code.size(), value - imports.size());
    } else {
      throw BadInput("an index leads to no function");
    }
    return 0;
  }

  void relocate(const Relocation& relocation, std::uint64_t address, std::size_t size) {
    ++relocations_used_;
    Fixup fixup{.address = address, .size = static_cast<std::uint8_t>(size), .type = relocation.type};
    if (relocation.names_type()) {
      fixup.symbol = module_.type_text(relocation.index);
    } else if (const Symbol& symbol = contents_.linking.symbols[relocation.index]; symbol.is_local && symbol.segment) {
      // Outside its segment, an address would seem to lead to another.
      const std::uint64_t offset = symbol.offset + relocation.addend;
      const bool is_inside = offset < module_.segments[*symbol.segment].bytes.size();
      fixup.target = contents_.memory.segment_addresses[*symbol.segment] + (is_inside ? offset : symbol.offset);
      fixup.addend = is_inside ? 0 : relocation.addend;
    } else {
      fixup.symbol = std::string(symbol.name);
      fixup.addend = relocation.addend;
    }
    add_fixup(std::move(fixup));
  }

  void relocate_segment(std::size_t index) {
    const Bytes& bytes = module_.segments[index].bytes;
    const auto& relocations = contents_.linking.relocations;
    for (auto next = relocations.lower_bound(bytes.offset());
         next != relocations.end() && next->first + next->second.size_in_data() <= bytes.offset() + bytes.size() &&
         next->first < bytes.offset() + bytes.size();
         ++next) {
      relocate(next->second, contents_.memory.segment_addresses[index] + next->first - bytes.offset(),
               next->second.size_in_data());
    }
  }

  const Contents& contents_;
  const Module& module_;
  Allowance allowance_;
  std::vector<std::pair<std::size_t, std::size_t>> calls_;  ///< a place in `code`, and the body that it names
  std::size_t relocations_used_ = 0;
};

class DetailsReader {
 public:
  DetailsReader(const Contents& contents, const Program& program, const std::vector<std::uint64_t>& starts)
      : contents_(contents), module_(contents.module), program_(program), starts_(starts), allowance_(module_.file) {}

  ProgramDetails run() {
    for (const auto& [index, name] : function_names(module_)) name_function(index, name);
    for (const auto& [index, name] : module_.exported_functions) name_function(index, name);
    add_symbols();
    for (std::size_t i = 0; i + 1 < starts_.size(); ++i)
      out_.landmarks.push_back({.address = code_address + starts_[i], .size = starts_[i + 1] - starts_[i]});
    for (const Declarations& declarations : module_.declarations) add_table(declarations);
    return std::move(out_);
  }

 private:
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::uint64_t function) const {
    const std::uint64_t index = function - module_.imports.front().size();
    return index < module_.bodies.size() ? std::optional(code_address + starts_[index]) : std::nullopt;
  }

  void name_function(std::uint64_t index, const std::string& name) {
    if (const auto address = address_of(index)) out_.landmarks.push_back({.name = name, .address = *address});
  }

  void add_value(const Entry::Value& value, AddressTable::Row& row) {
    const std::vector<std::string>& imports = module_.imports.front();
    const std::optional<std::uint64_t> address = value.is_function                        ? address_of(value.number)
                                                 : may_be_address(program_, value.number) ? std::optional(value.number)
                                                                                          : std::nullopt;
    if (address) row.addresses.push_back(*address);
    const bool is_import = value.is_function && value.number < imports.size();
    const std::string text = address     ? ","
                             : is_import ? " import " + imports[value.number]
                                         : fmt::format(" {}", value.number);
    allowance_.spend(text.size());
    row.text += text;
  }

  void add_table(const Declarations& declarations) {
    if (!holds_values(declarations.id)) return;
    AddressTable table{title_of(declarations.id), Kind::content, declarations.id != SectionId::exports};
    for (const Entry& entry : declarations.entries) {
      AddressTable::Row& row = table.rows.emplace_back(AddressTable::Row{entry.text});
      for (const Entry::Value& value : entry.values) add_value(value, row);
    }
    out_.tables.push_back(std::move(table));
  }

  void add_symbols() {
    AddressTable symbols{"symbols"};
    for (const Symbol& symbol : contents_.linking.symbols) {
      AddressTable::Row& row = symbols.rows.emplace_back(AddressTable::Row{symbol.name + ", " + symbol.text});
      if (symbol.function) {
        name_function(*symbol.function, symbol.name);
        add_value({true, *symbol.function}, row);
      } else if (symbol.segment) {
        row.addresses = {contents_.memory.segment_addresses[*symbol.segment] + symbol.offset};
        row.dependent = fmt::format("{} bytes", symbol.size);
        out_.landmarks.push_back({symbol.name, Landmark::Type::data, row.addresses.front(), symbol.size});
      }
    }
    AddressTable rest{"linking", Kind::content, true};
    for (const std::string& line : contents_.linking.other_lines) rest.rows.push_back({line});
    out_.tables.push_back(std::move(symbols));
    out_.tables.push_back(std::move(rest));
  }

  const Contents& contents_;
  const Module& module_;
  const Program& program_;
  const std::vector<std::uint64_t>& starts_;
  Allowance allowance_;
  ProgramDetails out_;
};

}  // namespace

std::shared_ptr<const Program> make_program(const std::shared_ptr<const Contents>& contents) {
  const auto translation = std::make_shared<Translation>(*contents);
  auto program = std::make_shared<Program>(Program{.machine = Machine::wasm,
                                                   .word_size = contents->module.word_size,
                                                   .is_fixed = contents->memory.is_fixed,
                                                   .sections = contents->memory.sections,
                                                   .placement = translation->starts,
                                                   .links = contents->linking.sections});
  const Bytes code(std::move(translation->code));
  program->sections.push_back({"code", LoadedSection::Role::code, code_address, code.size(), 1, false, code});
  for (const Segment& segment : contents->module.segments)
    program->placement.insert(program->placement.end(), {segment.address.value_or(0), segment.bytes.size()});
  // The steady form leaves the names of imports and types to its fixups.
  std::string names;
  for (const Fixup& fixup : translation->fixups) names.append(fixup.symbol.view()).push_back('\n');
  program->links.emplace_back(std::move(names));
  program->details = [contents, translation, &self = *program](Extent) {
    ProgramDetails details = DetailsReader(*contents, self, translation->starts).run();
    details.fixups = guess_pointers(self);
    std::ranges::copy(translation->fixups, std::back_inserter(details.fixups));
    return details;
  };
  return program;
}

}  // namespace diffcause::wasm
