#pragma once

// How programs and locales spell a date.

#include <string_view>

#include "io/regex.h"

namespace diffcause {

/// What can be nothing but a date, with any weekday, time of day and zone that go with it.
const Regex& date_pattern();
/// What is a date or a time only if something says so, such as `22:13` or `231114`.
const Regex& possible_date_pattern();

/// Whether two dates have the same numbers and month, so that only their language differs.
bool are_one_moment(std::string_view left, std::string_view right);

}  // namespace diffcause
