#include "formats/archive/tar_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "io/text.h"

namespace diffcause::tar {
namespace {

using namespace std::string_view_literals;

bool is_octal(char c) { return c >= '0' && c <= '7'; }

bool is_base_256(std::string_view field) { return !field.empty() && static_cast<std::uint8_t>(field.front()) >= 0x80; }

/// How a number is written, whatever its value: each digit that counts becomes `#`.
std::string number_spelling(std::string_view field) {
  // The value has room for the last eight bytes only.
  if (is_base_256(field)) return "base 256 " + to_hex(field.substr(0, std::max<std::size_t>(field.size() - 8, 1)));
  std::string spelling(field);
  for (std::size_t i = spelling.find_first_not_of(' '); i < spelling.size() && is_octal(spelling[i]); ++i) {
    spelling[i] = '#';
  }
  return spelling;
}

/// Whatever stands in a field after the end of its text.
std::string_view after_text(std::string_view field) { return trim_end(field.substr(until_nul(field).size()), "\0"sv); }

/// The bytes of a header added up, with spaces in place of the checksum. Some old archivers took them as signed.
template <typename Byte>
int sum_of(std::string_view block) {
  int sum = ' ' * at::checksum.size;
  // A fixed size lets the compiler add many at once.
  for (const char c : std::span<const char, block_size>(block)) sum += static_cast<Byte>(c);
  for (const char c : block.substr(at::checksum.offset, at::checksum.size)) sum -= static_cast<Byte>(c);
  return sum;
}

}  // namespace

std::int64_t parse_number(std::string_view field) {
  std::uint64_t value = 0;
  if (is_base_256(field)) {
    const auto first = static_cast<std::uint8_t>(field.front());
    value = (first & 0x40U) != 0 ? UINT64_MAX << 8U | first : first & 0x3fU;
    for (const char c : field.substr(1)) value = value << 8U | static_cast<std::uint8_t>(c);
  } else {
    for (std::size_t i = field.find_first_not_of(' '); i < field.size() && is_octal(field[i]); ++i) {
      value = value << 3U | static_cast<unsigned>(field[i] - '0');
    }
  }
  return static_cast<std::int64_t>(value);
}

bool Header::is_valid(std::string_view block) {
  if (block.size() != block_size) return false;
  const std::string_view stored = block.substr(at::checksum.offset, at::checksum.size);
  const std::int64_t checksum = parse_number(stored);
  const std::string_view digits = trim(stored, " ");
  return !digits.empty() && is_octal(digits.front()) &&
         (checksum == sum_of<std::uint8_t>(block) || checksum == sum_of<std::int8_t>(block));
}

std::string Header::text(Span span) const { return std::string(until_nul(raw(span))); }

std::string Header::name() const {
  const std::string prefix = is_ustar() ? text(at::prefix) : "";
  return prefix.empty() ? text(at::name) : prefix + "/" + text(at::name);
}

void Header::add_spelling_fields(const std::string& label, Fields& fields) const {
  const auto add = [&](Kind kind, std::string_view name, std::string value) {
    fields.push_back({kind, label + std::string(name), std::move(value)});
  };
  // Without a known signature, extractors ignore the names of the owners.
  const bool is_known = is_ustar() || is_gnu() || trim(raw(at::magic), "\0"sv).empty();
  add(is_known ? Kind::serialization : Kind::content, "dialect", escape_bytes(raw(at::magic)));

  std::string numbers;
  for (const Span span :
       {at::mode, at::uid, at::gid, at::size, at::mtime, at::checksum, at::device_major, at::device_minor}) {
    numbers.append(number_spelling(raw(span))).push_back(' ');
  }
  add(Kind::serialization, "spelling of numbers", escape_bytes(numbers));
  if (number(at::checksum) != sum_of<std::uint8_t>(block_)) {
    fields.push_back(
        {.kind = Kind::serialization,
         .name = label + "checksum",
         .value = "a sum of signed bytes",
         .objection = doubt("POSIX asks for a sum of unsigned bytes, and an extractor may accept no other")});
  }

  std::vector<Span> texts = {at::name, at::link, at::user, at::group};
  std::vector<Span> unused;
  if (is_ustar()) {
    add(Kind::serialization, "length of name prefix", std::to_string(text(at::prefix).size()));
    texts.push_back(at::prefix);
    unused = {{500, 12}};
  } else if (is_gnu()) {
    for (const auto& [name, span] : {std::pair{"atime", at::gnu_atime}, {"ctime", at::gnu_ctime}}) {
      const std::string_view time = trim_end(raw(span), "\0"sv);
      if (!time.empty()) add(Kind::member_time, name, escape_bytes(time));
    }
    unused = type() == 'S' ? std::vector<Span>{{369, 17}, {495, 17}} : std::vector<Span>{{369, 143}};
  } else {
    unused = {{345, 167}};
  }

  const auto add_spare = [&](std::size_t offset, std::string_view bytes) {
    if (bytes.empty()) return;
    // A few spare bytes are an archiver's leavings, and more may be a message.
    const Kind kind = trim(bytes, "\0"sv).size() <= 16 ? Kind::serialization : Kind::content;
    add(kind, fmt::format("spare bytes at {}", offset), escape_bytes(bytes));
  };
  for (const Span span : texts) add_spare(span.offset + until_nul(raw(span)).size(), after_text(raw(span)));
  for (const Span span : unused) add_spare(span.offset, trim_end(raw(span), "\0"sv));
}

}  // namespace diffcause::tar
