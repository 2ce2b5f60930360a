#include "explain/rules/times.h"

#include <algorithm>
#include <array>
#include <ctime>

#include "io/matches.h"
#include "io/reader.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::uint64_t day = 86'400;

/// In English, German, French, Spanish, Italian, Portuguese, Dutch, Scandinavian, Estonian, Polish and Russian.
constexpr auto months = std::to_array<std::string_view>({
    "jan(?:uary|uari|uar|v|vier|eiro)?|jaan(?:uar)?|jän(?:ner)?|ene(?:ro)?|gen(?:naio)?|sty(?:cznia|czeń)?|янв(?:аря|"
    "арь)?",
    "feb(?:ruary|ruari|ruar|rero|braio)?|févr?(?:ier)?|fev(?:ereiro)?|veebr(?:uar)?|lut(?:ego|y)?|фев(?:раля|раль)?",
    "mar(?:ch|s|zo|ço|ts|ca|zec)?|mär(?:z|ts)?|mrz|mrt|maart|мар(?:та|т)?",
    "apr(?:ile|ill|il)?|avr(?:il)?|abr(?:il)?|kwi(?:etnia|ecień)?|апр(?:еля|ель)?",
    "mayo?|maio?|mag(?:gio)?|mei|maja?|ма[йя]",
    "jun(?:e|io|i|ho)?|juin|giu(?:gno)?|juuni|cze(?:rwca|rwiec)?|июн[яь]?",
    "jul(?:y|io|i|ho)?|juil(?:let|l)?|lug(?:lio)?|juuli|lip(?:ca|iec)?|июл[яь]?",
    "aug(?:ustus|usti|ust)?|août|ago(?:sto)?|sie(?:rpnia|rpień)?|авг(?:уста|уст)?",
    "sep(?:tember|tembre|tiembre|t)?|set(?:tembre|embro)?|wrz(?:eśnia|esień)?|сен(?:тября|тябрь)?",
    "oct(?:ober|obre|ubre)?|okt(?:ober|oober)?|ott(?:obre)?|out(?:ubro)?|paź(?:dziernika|dziernik)?|окт(?:ября|ябрь)?",
    "nov(?:ember|embre|iembre|embro)?|lis(?:topada|topad)?|ноя(?:бря|брь)?",
    "dec(?:ember)?|dez(?:ember|embro)?|déc(?:embre)?|dic(?:iembre|embre)?|des(?:ember)?|dets(?:ember)?|gru(?:dnia|"
    "dzień)?|дек(?:абря|абрь)?",
});

constexpr std::string_view weekdays =
    "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|mo(?:ntag)?|di(?:enstag|nsdag)?|mi(?:ttwoch)?|do(?"
    ":nnerstag|nderdag)?|fr(?:eitag)?|"
    "sa(?:mstag)?|so(?:nntag)?|lun(?:di|es|edì)?|mar(?:di|tes|tedì)?|mer(?:credi|coledì)?|jeu(?:di)?|ven(?:dredi|erdì)?"
    "|sam(?:edi)?|dim(?:anche)?|"
    "mié(?:rcoles)?|jue(?:ves)?|vie(?:rnes)?|sáb(?:ado)?|dom(?:ingo|enica)?|gio(?:vedì)?|sab(?:ato)?|seg|ter|qua|qui|"
    "sex|ma(?:andag)?|wo(?:ensdag)?|"
    "vr(?:ijdag)?|za(?:terdag)?|zo(?:ndag)?|Пн|Вт|Ср|Чт|Пт|Сб|Вс|(?-i:[ETKNRLP])";

/// `body`, with the parts of a date defined for it. A hyphen may be escaped, as in a manual page.
std::string time_pattern(std::string_view body) {
  std::string any_month;
  for (const std::string_view month : months) any_month.append(any_month.empty() ? "" : "|").append(month);
  return R"((?xi)(?(DEFINE)
      (?<y> 19[7-9]\d | 20[0-5]\d )   (?<m> 1[0-2] | 0?[1-9] )   (?<d> 3[01] | [12]\d | 0?[1-9] )
      (?<dash> \\?- )   (?<gap> [ ]{1,2} (?:de[ ]|of[ ])? | (?&dash) | / )
      (?<day> (?&d) (?:st|nd|rd|th|er|\.)? )
      (?<month> (?:)" +
         any_month + R"() \.? (?![a-z]) )
      (?<weekday> (?:)" +
         std::string(weekdays) + R"() \.? ,? [ ]+ )
      (?<zone> Z\b | [ ]? (?:UTC|GMT)? (?:\+|(?&dash)) \d\d (?: :?\d\d )? (?!\d) | [ ] \(? (?-i:UTC?|GMT|[A-Z]{1,3}[SDE]T|MSK) \b \)? )
      (?<clock> (?:2[0-3]|[01]?\d) : [0-5]\d (?: :[0-6]\d (?:[.,]\d{1,9})? )? (?: [ ]? [ap]m\b )? (?&zone){0,2} )
      (?<date> (?&y) (?: (?&dash) (?&m) (?&dash) | / (?&m) / | [.:]\d\d[.:] (?=\d\d[ T_]\d\d:) ) (?&d)
             | (?&y) 年 [ ]* (?&m) 月 (?: [ ]* (?&d) 日 )?
             | (?&d) (?: \.[ ]? (?&m) \.[ ]? | (?&dash) (?&d) (?&dash) ) (?&y)  |  (?&d) / (?&d) / (?: (?&y) | \d\d )
             | (?&day) (?&gap) (?&month) ,? (?&gap) (?: (?&y) | \d\d (?![\d:]) )
             | (?&y) (?&gap) (?&month) (?&gap) (?&d)
             | (?&month) (?: (?&gap) (?&day) )? ,? (?&gap) (?&y) )
    ) (?<![\w.]) (?:)" +
         std::string(body) + R"() (?!\w | [.:]\d) | (?<=_|\d\.) (?&date) (?!\d))";
}

constexpr std::string_view dated = R"(
    (?&weekday)? (?: (?: (?&month) (?&gap) (?&d) | (?&day) (?&gap) (?&month) ) [ ] (?&clock) [ ] (?&y)
                   | (?&date) (?: (?: T | _ | (?&dash) | ,? [ ]{1,2} (?: (?:at|um|à|-|@) [ ] )? ) (?&clock) | (?&zone) )?
                   | (?&clock) ,? [ ] (?:on[ ])? (?&weekday)? (?&date) )
  | (?:D:)? (?&y) (?:0[1-9]|1[0-2]) [0-3]\d [T_.-]? [0-2]\d [0-5]\d (?:[0-6]\d)? (?: Z | [+-]\d\d'?\d\d'? )? )";

/// The numbers in a date, with the name of its month as one. If they are equal, only the language differs.
std::vector<std::uint64_t> numbers_of(std::string_view date) {
  static const Regex digits(R"(\d+)");
  static const std::vector<Regex> month_patterns = [] {
    std::vector<Regex> patterns;
    patterns.reserve(months.size());
    // The French for Tuesday, `mar.`, is not March.
    for (const std::string_view month : months)
      patterns.emplace_back("(?i)(?<![a-z])(?!^mar\\.? +(?:\\d+ )?[a-z])(?:" + std::string(month) + ")(?![a-z])");
    return patterns;
  }();
  std::vector<std::uint64_t> numbers;
  for (const std::string_view number : all_matches(digits, date)) numbers.push_back(parse_unsigned(number).value_or(0));
  for (std::size_t month = 0; month < months.size(); ++month) {
    if (month_patterns[month].found_in(date)) numbers.push_back(month + 1);
  }
  // The hour may be one of twelve.
  for (std::uint64_t& number : numbers)
    number -= number > 12 && number < 24 && date.find(std::to_string(number) + ":") != std::string_view::npos ? 12 : 0;
  std::ranges::sort(numbers);
  return numbers;
}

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
      R"((?i)(?<![a-z])(time|date)|(?-i:[a-z]Time)|\b[mc]time|stamp|epoch|built|\bbuild\b|compiled|generated|created|modified|updated)");
  return words.found_in(context);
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
    if (speaks_of_time(parting.context) ||
        (parting.file.is_compiled() && trim(parting.left, {" \n\0", 3}) == spans->left))
      return spans;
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
  static const Regex date(time_pattern(dated));
  static const Regex matters(
      R"((?i)expir|between|until|deadline|valid|not.?(after|before)|cut.?off|trial|sunset|\beol\b|end.of.|time.?out|interval|duration|delay|life.?time|schedul|activat|trigger|\s[<>]\s|[<>=!]=\s*[\w("'])");
  std::optional<Spans> spans = spans_matching(date, parting);
  const bool same_moment =
      spans && numbers_of(spans->left) == numbers_of(spans->right) && std::ranges::any_of(spans->left, is_letter);
  if (!spans) spans = number_spans(parting);
  if (!spans) spans = binary_spans(parting);
  if (!spans || (!parting.file.is_documentation() && matters.found_in(parting.context))) return std::nullopt;
  return SpanMatch{{same_moment ? Cause::locale : Cause::timestamp}, *spans};
}

}  // namespace diffcause
