// A unit as lines that stay the same when code or other entries move: one for each file, entry and source line.

#include "formats/dwarf/unit_text.h"

#include <dwarf.h>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "formats/dwarf/names.h"
#include "io/text.h"

namespace diffcause::dwarf {
namespace {

constexpr std::size_t deepest_entry = 256;
constexpr std::size_t longest_type_chain = 8;

bool has_place_as_operand(unsigned operation) {
  switch (operation) {
    case DW_OP_addr:
    case DW_OP_addrx:
    case DW_OP_constx:
    case DW_OP_call2:
    case DW_OP_call4:
    case DW_OP_call_ref:
    case DW_OP_const_type:
    case DW_OP_convert:
    case DW_OP_deref_type:
    case DW_OP_implicit_pointer:
    case DW_OP_regval_type:
    case DW_OP_reinterpret:
    case DW_OP_GNU_addr_index:
    case DW_OP_GNU_const_index:
    case DW_OP_GNU_const_type:
    case DW_OP_GNU_convert:
    case DW_OP_GNU_deref_type:
    case DW_OP_GNU_implicit_pointer:
    case DW_OP_GNU_parameter_ref:
    case DW_OP_GNU_regval_type:
    case DW_OP_GNU_reinterpret:
    case DW_OP_GNU_variable_value: return true;
    default: return false;
  }
}

/// Whether it only tells where something is, or is shown once for the whole file.
bool is_left_out(const Dwarf_Attribute& attribute) {
  switch (attribute.code) {
    case DW_AT_sibling:
    case DW_AT_producer:
    case DW_AT_comp_dir:
    case DW_AT_stmt_list:
    case DW_AT_ranges:
    case DW_AT_macro_info:
    case DW_AT_GNU_macros:
    case DW_AT_GNU_dwo_id:
    case DW_AT_GNU_locviews:
    case DW_AT_GNU_entry_view: return true;
    default: break;
  }
  switch (attribute.form) {
    case DW_FORM_addr:
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_sec_offset:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx: return true;
    default: return false;
  }
}

class UnitPrinter {
 public:
  UnitPrinter(Session& session, const Unit& unit, const BuildDirectory& build)
      : allowance_(session.allowance()), root_(unit.root), build_(build) {}

  UnitText run() {
    // Type units and partial units borrow the line table of another.
    const bool owns_lines = dwarf_tag(&root_) == DW_TAG_compile_unit || dwarf_tag(&root_) == DW_TAG_skeleton_unit;
    const bool has_lines = dwarf_hasattr(&root_, DW_AT_stmt_list) != 0;
    std::size_t file_count = 0;
    if (has_lines && dwarf_getsrcfiles(&root_, &files_, &file_count) != 0) fail();
    if (owns_lines) print_files(file_count);
    print_entries();
    if (owns_lines && has_lines) print_lines();
    return {std::move(text_), std::move(file_names_)};
  }

 private:
  void end_line() {
    text_ += '\n';
    allowance_.spend((text_.size() - line_start_) / 4);
    line_start_ = text_.size();
  }

  const std::string& short_name(const char* path) {
    const auto [known, is_new] = short_names_.try_emplace(path);
    if (is_new && path != nullptr) known->second = as_one_line(build_.relative(path));
    return known->second;
  }

  void print_files(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const char* path = dwarf_filesrc(files_, i, nullptr, nullptr);
      // Before DWARF 5 the numbers start at 1, and libdw makes up a first file.
      if (path == nullptr || std::string_view(path) == "???") continue;
      file_names_.emplace_back(path);
      text_.append("file ").append(short_name(path));
      end_line();
    }
  }

  void print_entries() {
    std::vector<Dwarf_Die> path{root_};
    while (!path.empty()) {
      print_entry(path.back(), path.size() - 1);
      Dwarf_Die child{};
      int status = dwarf_child(&path.back(), &child);
      if (status == 0) path.push_back(child);
      if (path.size() > deepest_entry) throw BadInput("DWARF entries nested too deeply");
      while (status > 0 && !path.empty()) {
        status = path.size() == 1 ? 1 : dwarf_siblingof(&path.back(), &path.back());
        if (status > 0) path.pop_back();
      }
      if (status < 0) fail();
    }
  }

  void print_entry(Dwarf_Die& entry, std::size_t depth) {
    attributes_.clear();
    const auto collect = [](Dwarf_Attribute* attribute, void* all) -> int {
      static_cast<std::vector<Dwarf_Attribute>*>(all)->push_back(*attribute);
      return DWARF_CB_OK;
    };
    if (dwarf_getattrs(&entry, collect, &attributes_, 0) != 1) fail();
    text_.append(2 * depth, ' ');
    append_tag(text_, dwarf_tag(&entry));
    for (Dwarf_Attribute& attribute : attributes_) {
      if (is_left_out(attribute)) continue;
      text_ += ' ';
      append_attribute(text_, attribute.code);
      if (attribute.form == DW_FORM_flag_present) continue;
      text_ += '=';
      const std::size_t start = text_.size();
      print_value(attribute);
      allowance_.spend((text_.size() - start) / 4);
    }
    end_line();
  }

  void print_value(Dwarf_Attribute& attribute) {
    switch (attribute.form) {
      case DW_FORM_data1:
      case DW_FORM_data2:
      case DW_FORM_data4:
      case DW_FORM_data8:
      case DW_FORM_udata:
      case DW_FORM_sdata:
      case DW_FORM_implicit_const: print_number(attribute); break;
      case DW_FORM_flag: text_ += *attribute.valp != 0 ? "yes" : "no"; break;
      case DW_FORM_exprloc:
      case DW_FORM_block:
      case DW_FORM_block1:
      case DW_FORM_block2:
      case DW_FORM_block4:
      case DW_FORM_data16: print_block(attribute); break;
      default:
        if (Dwarf_Die target{}; dwarf_formref_die(&attribute, &target) != nullptr) {
          text_ += label_of(target);
        } else if (const char* string = dwarf_formstring(&attribute)) {
          text_.append("\"").append(as_one_line(build_.relative(string))).append("\"");
        } else {
          text_ += "(elsewhere)";
        }
    }
  }

  void print_number(Dwarf_Attribute& attribute) {
    Dwarf_Word number = 0;
    if (dwarf_formudata(&attribute, &number) != 0) {
      text_ += '?';
    } else if (attribute.code == DW_AT_decl_file || attribute.code == DW_AT_call_file) {
      text_ += short_name(dwarf_filesrc(files_, number, nullptr, nullptr));
    } else {
      text_ += std::to_string(static_cast<std::int64_t>(number));
    }
  }

  void print_block(Dwarf_Attribute& attribute) {
    Dwarf_Block block{};
    if (dwarf_formblock(&attribute, &block) != 0) fail();
    const std::span stored(block.data, block.length);
    // libdw keeps every expression that it decodes, and most are repeats.
    const auto [known, is_new] = blocks_.try_emplace(std::string(stored.begin(), stored.end()));
    if (is_new) known->second = expression_text(attribute).value_or(to_hex(known->first));
    text_ += known->second;
  }

  static std::optional<std::string> expression_text(Dwarf_Attribute& attribute) {
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (dwarf_getlocation(&attribute, &operations, &count) != 0) return std::nullopt;
    std::string text = "(";
    for (const Dwarf_Op& operation : std::span(operations, count)) {
      if (text.size() > 1) text += ", ";
      append_operation(text, operation.atom);
      // The second operand is left out, since libdw puts pointers there.
      if (operation.number != 0 && !has_place_as_operand(operation.atom)) {
        text.append(" ").append(std::to_string(static_cast<std::int64_t>(operation.number)));
      }
    }
    return text + ")";
  }

  /// `<pointer_type const_type char>`: what leads from an entry to the first name.
  const std::string& label_of(Dwarf_Die entry) {
    const auto [known, is_new] = labels_.try_emplace(entry.addr);
    std::string& label = known->second;
    if (!is_new) return label;
    label += '<';
    for (std::size_t step = 0; step < longest_type_chain; ++step) {
      if (step > 0) label += ' ';
      if (const std::string_view name = string_of(entry, DW_AT_name); !name.empty()) {
        label += as_one_line(build_.relative(name));
        break;
      }
      append_tag(label, dwarf_tag(&entry));
      const auto follow = [&entry](unsigned name) {
        Dwarf_Attribute link{};
        return dwarf_formref_die(dwarf_attr(&entry, name, &link), &entry) != nullptr;
      };
      if (!follow(DW_AT_abstract_origin) && !follow(DW_AT_specification) && !follow(DW_AT_type)) break;
    }
    return label += '>';
  }

  void print_lines() {
    Dwarf_Lines* lines = nullptr;
    std::size_t count = 0;
    if (dwarf_getsrclines(&root_, &lines, &count) != 0) fail();
    std::pair<const char*, int> previous{};
    for (std::size_t i = 0; i < count; ++i) {
      Dwarf_Line* line = dwarf_onesrcline(lines, i);
      std::pair<const char*, int> place{dwarf_linesrc(line, nullptr, nullptr), 0};
      dwarf_lineno(line, &place.second);
      if (std::exchange(previous, place) == place) continue;
      text_.append("line ").append(short_name(place.first)).append(":").append(std::to_string(place.second));
      end_line();
    }
  }

  Allowance& allowance_;
  Dwarf_Die root_;
  const BuildDirectory& build_;
  Dwarf_Files* files_ = nullptr;
  std::string text_;
  std::size_t line_start_ = 0;
  std::vector<std::string> file_names_;
  std::vector<Dwarf_Attribute> attributes_;
  std::unordered_map<const char*, std::string> short_names_;
  std::unordered_map<const void*, std::string> labels_;
  std::unordered_map<std::string, std::string> blocks_;
};

bool lies_in(std::string_view path, std::string_view directory) {
  return !directory.empty() && path.starts_with(directory) && path.substr(directory.size()).starts_with('/');
}

}  // namespace

std::string BuildDirectory::relative(std::string_view path) const {
  if (lies_in(path, directory)) {
    path.remove_prefix(directory.size() + 1);
  } else if (lies_in(path, root)) {
    return std::string("BUILD").append(path.substr(root.size()));
  }
  while (path.starts_with("./")) path.remove_prefix(2);
  return std::string(path);
}

UnitText unit_text(Session& session, const Unit& unit, const BuildDirectory& build) {
  return UnitPrinter(session, unit, build).run();
}

Producer split_producer(std::string_view producer) {
  const std::size_t end = std::min({producer.find(" -"), producer.find("; "), producer.size()});
  Producer parts{std::string(producer.substr(0, end)), std::string(trim(producer.substr(end), "; "))};
  // In `GNU C17 12.2.0`, the 17 comes from -std, and is no part of the compiler's version.
  if (const std::vector<std::string_view> words = split(producer, ' '); words.size() > 2 && words[0] == "GNU") {
    const std::string_view standard = words[1].substr(std::min(words[1].find_first_of("0123456789"), words[1].size()));
    const std::size_t start = words[0].size() + 1 + words[1].size() - standard.size();
    if (start < parts.compiler.size()) parts.compiler.erase(start, standard.size());
  }
  return parts;
}

}  // namespace diffcause::dwarf
