#pragma once

// Small helpers for strings that come from inputs.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diffcause {

std::size_t count_newlines(std::string_view text);
/// The lines of `text`, each with its newline if it has one.
std::vector<std::string_view> split_lines(std::string_view text);
/// The parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
std::string_view trim_end(std::string_view text, std::string_view characters = " \t\r\n");
std::string_view until_nul(std::string_view text);
/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);
/// What follows the last slash.
std::string_view base_name(std::string_view path);

std::size_t common_prefix_size(std::string_view left, std::string_view right);
std::size_t common_suffix_size(std::string_view left, std::string_view right);

constexpr std::string_view hex_digits = "0123456789abcdef";

constexpr bool is_printable_ascii(char c) { return c >= ' ' && c <= '~'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }

/// The number that is the whole of `text`, if it is one.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);
/// Two lower-case digits for each byte.
std::string to_hex(std::string_view bytes);
/// `bytes` on one line of ASCII, with backslash escapes. Different bytes always give different results.
std::string escape_bytes(std::string_view bytes);
/// `text` with each newline as `\n`, so that a name cannot pose as further lines.
std::string as_one_line(std::string text);
/// Seconds since 1970 as `2015-06-24 17:40:03`, in UTC.
std::string utc_time(std::int64_t seconds);

}  // namespace diffcause
