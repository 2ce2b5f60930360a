// The `control` file of a binary package reads as plain text, but two of its fields merely follow from the files.

#include <algorithm>

#include "formats/debian/fields.h"
#include "formats/debian/formats.h"
#include "formats/debian/paragraph.h"
#include "io/text.h"

namespace diffcause::debian {
namespace {

bool recognises(const File& file) {
  const auto is_control = [](const Ancestor& ancestor) { return ancestor.name.starts_with("control.tar"); };
  return base_name(file.name) == "control" && std::ranges::any_of(file.ancestors, is_control) &&
         parse_paragraph(file.bytes);
}

Kind kind_of(const ControlField& field) {
  const std::string_view value = trim(field.value);
  if (field.name == "Installed-Size" && parse_unsigned(value)) return Kind::installed_size;
  const bool is_hex = std::ranges::all_of(value, [](char c) { return is_hex_digit(c) || c == ' '; });
  return field.name == "Build-Ids" && is_hex ? Kind::build_id : Kind::text;
}

void describe(const File& file, Description& out) {
  const auto fields = [bytes = file.bytes] {
    const Paragraph paragraph = parse_paragraph(bytes).value();
    Fields all;
    for (const ControlField& field : paragraph.fields)
      all.push_back(
          {kind_of(field), field.name, std::string(trim_end(field.value, "\n")), true, field_reading(field.name)});
    return all;
  };
  out.views.push_back({.covers = {file.bytes},
                       .text = [bytes = file.bytes] { return std::string(bytes.view()); },
                       .fields = fields,
                       // The fields hold the order of the lines within each.
                       .has_free_order = [] { return true; },
                       .notes_order = true});
}

}  // namespace

const Format control_format = {
    .id = "control", .name = "Debian control files", .recognises = recognises, .describe = describe};

}  // namespace diffcause::debian
