#include "formats/debian/paragraph.h"

#include <algorithm>

#include "io/text.h"

namespace diffcause::debian {
namespace {

constexpr std::size_t largest_paragraph = 16 * mebibyte;

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_'; }

/// The name of the field that starts `text`; empty if none does.
std::string_view field_name(std::string_view text) {
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_name_character));
  return text.substr(name.size()).starts_with(':') ? name : "";
}

std::string value_of(const ControlField& field, bool crlf) {
  std::string text;
  for (const std::string_view line : split_lines(field.stored.view())) {
    text += line;
    if (crlf && line.ends_with("\r\n")) text.erase(text.size() - 2, 1);
  }
  const std::string_view rest = std::string_view(text).substr(field.name.size() + 1);
  if (rest.starts_with('\n')) return std::string(rest);
  // A field that is spaced unusually keeps its name, so that the spacing shows.
  return rest.starts_with(' ') && !rest.starts_with(" \n") ? std::string(rest.substr(1)) : text;
}

bool is_signature(std::string_view text) {
  constexpr std::string_view end = "-----END PGP SIGNATURE-----";
  return text.starts_with("-----BEGIN PGP SIGNATURE-----") && text.ends_with(end) &&
         text.find(end) == text.size() - end.size();
}

}  // namespace

const ControlField* Paragraph::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &ControlField::name);
  return found == fields.end() ? nullptr : &*found;
}

std::optional<Paragraph> parse_paragraph(const Bytes& bytes) {
  if (bytes.size() > largest_paragraph) return std::nullopt;
  std::size_t at = 0;
  const auto rest = [&] { return bytes.view().substr(at); };
  const auto line = [&] { return rest().substr(0, std::min(rest().find('\n'), rest().size()) + 1); };

  Paragraph paragraph;
  const bool is_signed = bytes.starts_with("-----BEGIN PGP SIGNED MESSAGE-----");
  if (is_signed) {
    at += line().size();
    while (rest().starts_with("Hash:")) at += line().size();
    if (!trim(line()).empty()) return std::nullopt;
    at += line().size();
  }
  paragraph.armor = bytes.slice(0, at);
  while (!field_name(rest()).empty()) {
    const std::size_t start = at;
    const std::string_view name = field_name(rest());
    at += line().size();
    while (rest().starts_with(' ') || rest().starts_with('\t')) at += line().size();
    paragraph.fields.push_back({.name = std::string(name), .stored = bytes.slice(start, at - start)});
  }
  if (paragraph.fields.empty() || !(is_signed ? is_signature(trim(rest())) : trim(rest()).empty())) return std::nullopt;
  paragraph.ending = bytes.from(at);
  paragraph.crlf = std::ranges::all_of(split_lines(bytes.view().substr(0, at)),
                                       [](std::string_view each) { return each.ends_with("\r\n"); });
  for (ControlField& field : paragraph.fields) field.value = value_of(field, paragraph.crlf);
  return paragraph;
}

}  // namespace diffcause::debian
