#include "explain/rules/times.h"

#include <algorithm>
#include <ctime>

#include "explain/rules/dates.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::uint64_t day = 86'400;

std::optional<std::uint64_t> parse_time(const std::string& text, const char* format) {
  std::tm parts{};
  if (strptime(text.c_str(), format, &parts) == nullptr) return std::nullopt;
  return static_cast<std::uint64_t>(timegm(&parts));
}

/// A number of seconds or smaller units since 1970, or a date without separators.
std::uint64_t seconds_of(std::string_view number) {
  if (number.size() == 8) return parse_time(std::string(number), "%Y%m%d").value_or(0);
  return parse_unsigned(number.substr(0, 10)).value_or(0);
}

bool is_near(const std::set<std::uint64_t>& times, std::uint64_t time) {
  const auto next = times.lower_bound(time - std::min(time, day));
  return next != times.end() && *next <= time + day;
}

bool speaks_of_time(std::string_view context) {
  static const Regex words(
      R"((?i)(?<![a-z])(time|date)|(?-i:[a-z]Time)|\b[mc]time|builddate|stamp|epoch|built|\bbuild\b|compiled|generated|created|modified|updated)");
  return words.found_in(context);
}

/// The words before it must say that it is when the build ran.
bool is_build_time(const Parting& parting) {
  static const Regex words(
      R"((?i)((built|compiled|generated|packaged)( (on|at))?|(build|compil\w*)[_ .-]?(date|time|year|stamp)\w*)\b[\s"':=(]+(datetime[\w.]*\()?([\d\s,:./TWx-]*|\w{0,10})\z)");
  return words.found_in(parting.lead);
}

/// A date that a program will compare with the clock, or with its data.
bool may_matter(const Parting& parting) {
  static const Regex deadline(
      R"((?i)expir|between|until|deadline|valid|not.?(after|before)|cut.?off|trial|sunset|\beol\b|end.of.|time.?out|interval|duration|delay|life.?time|schedul|activat|trigger|\s[<>]\s|[<>=!]=\s*[\w("'])"
      R"(|revok|effective|embargo|kill|(?<![a-z])(min|max|due)[_-]?(date|time))");
  static const Regex records_the_build(
      R"((?i)buil[dt]|compil|generat|creat|stamp|version|releas|packag|configured|updated|modified|made|copyright|epoch|banner|echo|print|@\(#\)|\$Id)"
      R"(|(?<![a-z][_-]|[a-z])((date|time|year)+|now|today|when)(?![a-z])|\b(PKG|PACKAGE|APP|PROG\w*|SOURCE|CONFIG\w*|DOC)_(DATE|TIME))");
  if (parting.file.is_documentation()) return false;
  return deadline.found_in(parting.context) ||
         (parting.is_in_statement() && !records_the_build.found_in(parting.context));
}

}  // namespace

Times::Times(const std::deque<ChangedFile>& files) {
  for (const ChangedFile& file : files) {
    for (const auto& [fact, node] : file.changes) {
      if (fact.kind != Kind::build_time && fact.kind != Kind::member_time) continue;
      if (const auto time = parse_time(fact.left.value_or(""), "%Y-%m-%d %H:%M:%S")) left_times_.insert(*time);
      if (const auto time = parse_time(fact.right.value_or(""), "%Y-%m-%d %H:%M:%S")) right_times_.insert(*time);
    }
  }
}

bool Times::are_known(std::uint64_t left, std::uint64_t right) const {
  return is_near(left_times_, left) && is_near(right_times_, right);
}

std::optional<Spans> Times::number_spans(const Parting& parting) const {
  static const Regex number(
      R"((?<![\d.])(?:(?:1\d|20)\d{8}(?:\d{3}){0,3}(?:\.\d+)?|20[0-5]\d(?:0[1-9]|1[0-2])[0-3]\d)(?!\d))");
  static const Regex weak_date(
      R"((?<![\w.:])(?:(?:2[0-3]|[01]\d):[0-5]\d:[0-6]\d(?:[.,]\d+)?|20[0-5]\d\.[01]\d\.[0-3]\d)(?![\w:]))");
  static const Regex year(
      R"((?i)(?:copyright|(?<!\w)\(c\)|©|&copy;|\\\(co|\byear\b)(?:\W|\b(?:c|co|copy|\d{4})\b)*?\K20[0-5]\d(?!\d|[ ,\\-]+\d{4}))");
  if (const auto spans = spans_matching(number, parting)) {
    if (speaks_of_time(parting.context) || are_known(seconds_of(spans->left), seconds_of(spans->right))) return spans;
  }
  // __TIME__ is a string of its own.
  if (const auto spans = spans_matching(weak_date, parting)) {
    const bool stands_alone = character_after(parting.left, spans->left) < ' ' &&
                              trim(parting.lead.substr(parting.lead.rfind('\0') + 1), "0123456789: ").empty();
    if (speaks_of_time(parting.context) || (parting.file.is_compiled() && stands_alone)) return spans;
  }
  return spans_matching(year, parting);
}

/// Four bytes that are, to the second, times that the package records elsewhere.
std::optional<Spans> Times::binary_spans(const Parting& parting) const {
  for (std::size_t start = parting.at - std::min<std::size_t>(parting.at, 3);
       !left_times_.empty() && start <= parting.at; ++start) {
    const Spans spans{parting.left.substr(start, 4), parting.right.substr(start, 4)};
    for (const std::endian order : {std::endian::little, std::endian::big}) {
      const auto value = [order](std::string_view bytes) {
        return bytes.size() == 4 ? Reader(Bytes(std::string(bytes)), order).u32() : 0;
      };
      if (std::min(value(spans.left), value(spans.right)) > 1'000'000'000 && left_times_.contains(value(spans.left)) &&
          right_times_.contains(value(spans.right)))
        return spans;
    }
  }
  return std::nullopt;
}

std::optional<SpanMatch> Times::operator()(const Parting& parting) const {
  static const Regex has_number(R"(\d\d)");
  if (!has_number.found_in(parting.context)) {
    const auto spans = binary_spans(parting);
    return spans ? std::optional(SpanMatch{{Cause::timestamp}, *spans}) : std::nullopt;
  }
  std::optional<Spans> spans = spans_matching(date_pattern(), parting);
  const bool same_moment = spans && are_one_moment(spans->left, spans->right);
  if (!spans) spans = number_spans(parting);
  if (!spans && is_build_time(parting)) spans = spans_matching(possible_date_pattern(), parting);
  if (!spans) spans = binary_spans(parting);
  if (!spans || may_matter(parting)) return std::nullopt;
  return SpanMatch{{same_moment ? Cause::locale : Cause::timestamp}, *spans};
}

}  // namespace diffcause
