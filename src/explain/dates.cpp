#include "explain/dates.h"

#include <algorithm>
#include <cstdint>

#include "catalogue/catalogue.h"
#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

using Numbers = std::vector<std::uint64_t>;

Numbers numbers_in(const Regex& pattern, std::string_view date) {
  Numbers numbers;
  for (const std::string_view number : all_matches(pattern, date))
    numbers.push_back(parse_unsigned(number).value_or(0));
  return numbers;
}

Numbers months_in(std::string_view date) {
  Numbers months;
  if (std::ranges::all_of(date, [](char c) { return c >= ' ' && c < 'A'; })) return months;
  const std::vector<Pattern>& names = catalogue().words.months;
  for (std::size_t month = 0; month < names.size(); ++month) {
    if (names[month].found_in(date)) months.push_back(month + 1);
  }
  return months;
}

Numbers sorted_parts(std::string_view date) {
  static const Regex digits(R"(\d+)");
  Numbers numbers = numbers_in(digits, date);
  // The hour may be one of twelve.
  for (std::uint64_t& number : numbers)
    number -= number > 12 && number < 24 && date.find(std::to_string(number) + ":") != std::string_view::npos ? 12 : 0;
  std::ranges::copy(months_in(date), std::back_inserter(numbers));
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

bool are_one_moment(std::string_view left, std::string_view right) {
  return (std::ranges::any_of(left, is_letter) || std::ranges::any_of(right, is_letter)) &&
         sorted_parts(left) == sorted_parts(right);
}

std::vector<std::chrono::sys_days> days_meant_by(std::string_view date) {
  namespace chrono = std::chrono;
  static const Regex epoch(R"(^\d{10}(?=(?:\d{3}){0,3}(?:\.\d+)?$))");
  static const Regex compact(R"((?<!\d)20[0-5]\d[01]\d[0-3]\d)");
  static const Regex outside_clock(R"((?<![\d:+])(?:\d{4}|\d\d?)(?![\d:]))");
  if (const Numbers seconds = numbers_in(epoch, date); !seconds.empty())
    return {chrono::floor<chrono::days>(chrono::sys_seconds(chrono::seconds(seconds.front())))};

  std::vector<chrono::sys_days> days;
  const auto add = [&days](std::uint64_t year, std::uint64_t month, std::uint64_t day) {
    const chrono::year_month_day calendar{chrono::year(static_cast<int>(year)), chrono::month(month), chrono::day(day)};
    if (calendar.ok()) days.emplace_back(calendar);
  };
  if (const Numbers digits = numbers_in(compact, date); !digits.empty()) {
    add(digits.front() / 10'000, digits.front() / 100 % 100, digits.front() % 100);
    return days;
  }
  Numbers numbers = numbers_in(outside_clock, date);
  const auto found = std::ranges::find_if(numbers, [](std::uint64_t number) { return number >= 1970; });
  if (found == numbers.end()) return days;
  const std::uint64_t year = *found;
  const bool year_leads = found == numbers.begin();
  numbers.erase(found);
  if (const Numbers months = months_in(date); !months.empty() && !numbers.empty()) {
    add(year, months.front(), numbers.front());
  } else if (numbers.size() >= 2) {
    add(year, numbers[0], numbers[1]);
    if (!year_leads) add(year, numbers[1], numbers[0]);
  }
  return days;
}

}  // namespace diffcause
