#include "io/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>

namespace diffcause {
namespace {

// Long equal runs are skipped by memcmp, a block at a time.
constexpr std::size_t scan_block = 256;

}  // namespace

std::size_t count_newlines(std::string_view text) {
  // A fixed size and a narrow counter let the compiler use vector instructions.
  constexpr std::size_t block_size = 128;
  std::size_t count = 0;
  for (; text.size() >= block_size; text.remove_prefix(block_size)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block_size; ++i) in_block = static_cast<std::uint8_t>(in_block + (text[i] == '\n'));
    count += in_block;
  }
  return count + static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::vector<std::string_view> split_lines(std::string_view text) {
  // Growing a long list takes three times its room.
  constexpr std::size_t long_text = std::size_t{1} << 20U;
  std::vector<std::string_view> lines;
  if (text.size() > long_text) lines.reserve(count_newlines(text) + 1);
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

std::string_view trim(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return trim_end(text, characters);
}

std::string_view trim_end(std::string_view text, std::string_view characters) {
  // Fields of headers are padded with long runs of NULs.
  constexpr std::string_view zeros{"\0\0\0\0\0\0\0\0", 8};
  while (characters == zeros.substr(0, 1) && text.ends_with(zeros)) text.remove_suffix(zeros.size());
  // With a set of characters, each one of the text costs a call.
  const std::size_t last =
      characters.size() == 1 ? text.find_last_not_of(characters.front()) : text.find_last_not_of(characters);
  return text.substr(0, last + 1);
}

std::string_view until_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = is_letter(c) ? static_cast<char>(c | ' ') : c;
  return lower;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::size_t common_prefix_size(std::string_view left, std::string_view right) {
  const std::size_t limit = std::min(left.size(), right.size());
  std::size_t size = 0;
  while (size + scan_block <= limit && left.substr(size, scan_block) == right.substr(size, scan_block)) {
    size += scan_block;
  }
  while (size < limit && left[size] == right[size]) ++size;
  return size;
}

std::size_t common_suffix_size(std::string_view left, std::string_view right) {
  const std::size_t limit = std::min(left.size(), right.size());
  std::size_t size = 0;
  const auto block_before = [&size](std::string_view text) {
    return text.substr(text.size() - size - scan_block, scan_block);
  };
  while (size + scan_block <= limit && block_before(left) == block_before(right)) size += scan_block;
  while (size < limit && left[left.size() - 1 - size] == right[right.size() - 1 - size]) ++size;
  return size;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::string to_hex(std::string_view bytes) {
  std::string hex(2 * bytes.size(), '0');
  for (auto digit = hex.begin(); const char c : bytes) {
    const auto byte = static_cast<std::uint8_t>(c);
    *digit++ = hex_digits[byte >> 4U];
    *digit++ = hex_digits[byte & 15U];
  }
  return hex;
}

std::string escape_bytes(std::string_view bytes) {
  std::string escaped;
  escaped.reserve(bytes.size());
  for (const char c : bytes) {
    if (c == '\\') {
      escaped += "\\\\";
    } else if (c == '\n') {
      escaped += "\\n";
    } else if (is_printable_ascii(c)) {
      escaped += c;
    } else {
      const auto byte = static_cast<std::uint8_t>(c);
      escaped += {'\\', 'x', hex_digits[byte >> 4U], hex_digits[byte & 15U]};
    }
  }
  return escaped;
}

std::string as_one_line(std::string text) {
  if (text.find('\n') == std::string::npos) return text;
  std::string line;
  for (const char& c : text) line += c == '\n' ? "\\n" : std::string_view(&c, 1);
  return line;
}

std::string utc_time(std::int64_t seconds) {
  // The C library would take a lock, and count leap seconds in some zones. This calendar ends with the year 32767.
  constexpr std::int64_t farthest = std::int64_t{1} << 39U;
  if (seconds > farthest || seconds < -farthest) return std::to_string(seconds);
  const std::chrono::sys_seconds time{std::chrono::seconds(seconds)};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  // Each line of a listing has one, and a format string takes several times as long.
  const int year(date.year());
  std::string text = year >= 1000 ? std::to_string(year) : fmt::format("{:04}", year);
  text.reserve(std::string_view("2001-09-09 01:46:40.000000").size());
  const auto add = [&text](char mark, auto number) {
    text += {mark, static_cast<char>('0' + number / 10), static_cast<char>('0' + number % 10)};
  };
  add('-', unsigned{date.month()});
  add('-', unsigned{date.day()});
  add(' ', clock.hours().count());
  add(':', clock.minutes().count());
  add(':', clock.seconds().count());
  return text;
}

}  // namespace diffcause
