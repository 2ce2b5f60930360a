#include "formats/elf/views/table.h"

#include <algorithm>
#include <array>
#include <set>

#include "io/errors.h"
#include "io/text.h"

namespace diffcause::elf {
namespace {

constexpr const char* too_long = "the names in a table are out of all proportion to the file";

constexpr bool is_control(char c) { return static_cast<std::uint8_t>(c) < ' ' || c == '\x7f'; }

}  // namespace

void Printer::print(fmt::string_view format, fmt::format_args arguments) {
  // Not format_to, whose symbol in libfmt is spelt otherwise by clang than by g++.
  text_ += fmt::vformat(format, arguments);
  if (text_.size() > limit_) throw BadInput(too_long);
}

Printer& Printer::text(std::string_view text, std::size_t width) {
  text_.append(text);
  if (text.size() < width) text_.append(width - text.size(), ' ');
  if (text_.size() > limit_) throw BadInput(too_long);
  return *this;
}

Printer& Printer::hex(std::uint64_t value, std::size_t width) {
  constexpr std::string_view alphabet = "0123456789abcdef";
  std::array<char, 2 * sizeof value> digits{};
  digits.fill('0');
  std::size_t count = 0;
  for (; value != 0; value /= 16) digits[digits.size() - ++count] = alphabet[value % 16];
  return text(
      std::string_view(digits.data(), digits.size()).substr(digits.size() - std::max({count, width, std::size_t{1}})));
}

void Omissions::spend(std::size_t bytes) {
  if (bytes > allowance_) throw BadInput(too_long);
  allowance_ -= bytes;
}

void Omissions::add(Kind kind, std::string name, std::string value) {
  spend(name.size() + value.size());
  fields_.push_back({kind, std::move(name), std::move(value)});
}

Fields Omissions::finish() {
  std::ranges::stable_sort(fields_, {}, &Field::name);
  return std::move(fields_);
}

const Omissions::Repeats& Omissions::repeats_in(const StringTable& table) {
  const auto [entry, is_new] = repeats_.try_emplace({table.bytes.offset(), table.bytes.size()});
  if (!is_new) return entry->second;
  std::unordered_map<std::string_view, std::size_t> counts;
  for (std::size_t start = 0; start < table.bytes.size();) {
    const std::string_view string = table.at(start);
    if (const std::size_t earlier = counts[string]++; earlier > 0) entry->second.emplace(start, earlier);
    start += string.size() + 1;
  }
  return entry->second;
}

void Omissions::add_name(const StringTable& table, std::uint64_t offset) {
  if (offset == 0) {
    // This is the empty name in a sound table.
    spend(table.at(0).size());
    return;
  }
  if (offset >= table.bytes.size()) {
    add(Kind::content, "name outside its string table", fmt::format("at offset {}", offset));
    return;
  }
  const std::size_t start = table.bytes.view().rfind('\0', offset - 1) + 1;
  const std::string_view whole = table.at(start);
  spend(whole.size());
  const Repeats& repeats = repeats_in(table);
  const auto repeat = repeats.find(start);
  if (start == offset && repeat == repeats.end()) return;

  std::string place = start == offset ? "" : "the end of ";
  if (repeat != repeats.end()) place += fmt::format("copy {} of ", repeat->second + 1);
  add(Kind::serialization, fmt::format("'{}' is stored as", escape_bytes(table.at(offset))),
      fmt::format("{}'{}'", place, escape_bytes(whole)));
}

void add_table(const SharedImage& image, Table table, Views& views) {
  std::vector<Bytes>& inputs = table.depends_on;
  inputs.insert(inputs.end(), {image->header().bytes, image->section_table(), image->section_names().bytes});
  views.push_back({.title = fmt::format("readelf --wide --{} {{}}", table.option),
                   .kind = Kind::content,
                   .covers = table.covers,
                   .depends_on = inputs,
                   .text =
                       [image, print = table.print] {
                         Printer out(*image);
                         print(*image, out);
                         return out.finish();
                       },
                   .by_address = table.by_address});
  if (table.fields != nullptr) views.back().fields = [image, fields = table.fields] { return fields(*image); };
  if (table.find_omissions == nullptr) return;
  inputs.insert(inputs.end(), table.covers.begin(), table.covers.end());
  views.push_back({.title = std::string(table.omissions_title),
                   .kind = Kind::content,
                   .depends_on = std::move(inputs),
                   .fields =
                       [image, find = table.find_omissions] {
                         Omissions omissions(*image);
                         find(*image, omissions);
                         return omissions.finish();
                       },
                   .by_address = true});
}

std::vector<Bytes> linked_bytes(const Image& image, std::initializer_list<std::uint32_t> types) {
  std::set<std::size_t> seen;
  std::vector<Bytes> bytes;
  for (const Section& first : image.sections()) {
    if (std::ranges::find(types, first.type) == types.end()) continue;
    for (const Section* section = &first; section != nullptr && seen.insert(section->index).second;
         section = image.section_at(section->link)) {
      bytes.push_back(section->bytes);
    }
  }
  return bytes;
}

std::string printable(std::string_view name) {
  if (std::ranges::none_of(name, is_control)) return std::string(name);
  std::string text;
  for (const char c : name) {
    if (is_control(c)) text += '^';
    text += is_control(c) ? static_cast<char>(c + '@') : c;
  }
  return text;
}

std::string entries(std::uint64_t count) { return fmt::format("{} {}", count, count == 1 ? "entry" : "entries"); }

std::string c_hex(std::uint64_t value) { return value == 0 ? "0" : fmt::format("{:#x}", value); }

std::string_view name_of(std::uint64_t value, std::span<const Named> names) {
  const auto found = std::ranges::find(names, value, &Named::value);
  return found == names.end() ? std::string_view() : found->name;
}

std::string bit_names(std::uint64_t bits, std::span<const std::string_view> names, std::string_view separator) {
  std::string text;
  const auto append = [&](std::string_view name) { text.append(text.empty() ? "" : separator).append(name); };
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::uint64_t bit = std::uint64_t{1} << i;
    if ((bits & bit) == 0 || names[i].empty()) continue;
    append(names[i]);
    bits &= ~bit;
  }
  if (bits != 0) append(fmt::format("<unknown: {:x}>", bits));
  return text;
}

}  // namespace diffcause::elf
