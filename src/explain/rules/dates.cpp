#include "explain/rules/dates.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "io/matches.h"
#include "io/text.h"

namespace diffcause {
namespace {

/// Germanic and Romance languages, Estonian and Hungarian; then Polish, Czech, Finnish, Turkish and Russian.
constexpr auto months = std::to_array<std::string_view>({
    "jan(?:uary|uari|uar|uár|v|vier|eiro)?|jaan(?:uar)?|jän(?:ner)?|ene(?:ro)?|gen(?:naio)?|ian(?:uarie)?|"
    "sty(?:cznia|czeń)?|led(?:na|en)|tammi(?:kuu|kuuta)?|ocak?|янв(?:аря|арь)?",
    "feb(?:ruary|ruarie?|ruar|ruár|rero|braio|r)?|févr?(?:ier)?|fev(?:ereiro)?|veebr(?:uar)?|"
    "lut(?:ego|y)?|února?|helmi(?:kuu|kuuta)?|Şub(?:at)?|фев(?:раля|раль)?",
    "mar(?:ch|s|zo|ço|ts|ca|zec|t|tie)?|mär(?:z|ts)?|mrz|mrt|maart|márc(?:ius)?|"
    "břez(?:na|en)|maalis(?:kuu|kuuta)?|мар(?:та|т)?",
    "apr(?:ile|ill|il|ilie)?|avr(?:il)?|abr(?:il)?|ápr(?:ilis)?|"
    "kwi(?:etnia|ecień)?|dub(?:na|en)|huhti(?:kuu|kuuta)?|nis(?:an)?|апр(?:еля|ель)?",
    "may(?:o|ıs)?|maio?|mag(?:gio)?|mei|maja?|máj(?:us)?|květ(?:na|en)|touko(?:kuu|kuuta)?|ма[йя]",
    "jun(?:e|io|i|ho)?|juin|giu(?:gno)?|juuni|jún(?:ius)?|iun(?:ie)?|"
    "cze(?:rwca|rwiec)?|červ(?:na|en)|kesä(?:kuu|kuuta)?|haz(?:iran)?|июн(?:я|ь)?",
    "jul(?:y|io|i|ho)?|juil(?:let|l)?|lug(?:lio)?|juuli|júl(?:ius)?|iul(?:ie)?|"
    "lip(?:ca|iec)?|červen(?:ce|ec)|heinä(?:kuu|kuuta)?|tem(?:muz)?|июл(?:я|ь)?",
    "aug(?:ustus|usti|ust|usztus)?|août|ago(?:sto)?|"
    "sie(?:rpnia|rpień)?|srp(?:na|en)|elo(?:kuu|kuuta)?|ağu(?:stos)?|авг(?:уста|уст)?",
    "sep(?:tember|tembri?e|tiembre|t)?|set(?:tembre|embro)?|szept(?:ember)?|"
    "wrz(?:eśnia|esień)?|září|syys(?:kuu|kuuta)?|eyl(?:ül)?|сен(?:тября|тябрь)?",
    "oct(?:ober|obre|ubre|ombrie)?|okt(?:ober|oober|óber)?|ott(?:obre)?|out(?:ubro)?|"
    "paź(?:dziernika|dziernik)?|říj(?:na|en)|loka(?:kuu|kuuta)?|ekim?|окт(?:ября|ябрь)?",
    "nov(?:ember|embre|iembre|embro)?|noi(?:embrie)?|"
    "lis(?:topad[au]?)?|marras(?:kuu|kuuta)?|kas(?:ım)?|ноя(?:бря|брь)?",
    "dec(?:ember|embrie)?|dez(?:ember|embro)?|déc(?:embre)?|dic(?:iembre|embre)?|des(?:ember)?|dets(?:ember)?|"
    "gru(?:dnia|dzień)?|prosin(?:ce|ec)|joulu(?:kuu|kuuta)?|ara(?:lık)?|дек(?:абря|абрь)?",
});

/// A line for each language, from Monday on.
constexpr auto weekdays = std::to_array<std::string_view>({
    "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?",
    "mo(?:ntag)?|di(?:enstag)?|mi(?:ttwoch)?|do(?:nnerstag)?|fr(?:eitag)?|sa(?:mstag)?|so(?:nntag)?",
    "lun(?:di)?|mar(?:di)?|mer(?:credi)?|jeu(?:di)?|ven(?:dredi)?|sam(?:edi)?|dim(?:anche)?",
    "lunes|martes|mié(?:rcoles)?|jue(?:ves)?|vie(?:rnes)?|sáb(?:ado)?|dom(?:ingo)?",
    "lunedì|martedì|mercoledì|gio(?:vedì)?|venerdì|sab(?:ato)?|domenica",
    "(?:seg(?:unda)?|ter(?:ça)?|qua(?:rta)?|qui(?:nta)?|sex(?:ta)?)(?:-feira)?",
    "ma(?:andag)?|dinsdag|wo(?:ensdag)?|donderdag|vr(?:ijdag)?|za(?:terdag)?|zo(?:ndag)?",
    "(?:mån|man|tis|tirs?|ons|tors?|fre|lör|lør|sön|søn)(?:dag)?",
    "pon(?:iedziałek)?|wto(?:rek)?|śro(?:da)?|czw(?:artek)?|pi\\xc4\\x85(?:tek)?|sob(?:ota)?|nie(?:dziela)?",
    "Po|Út|St|Čt|Pá|Ne|ti|ke|to|pe|la|su|Pzt|Sal|Çrş|Prş|Cum|Cts|Paz",
    "Пн|Вт|Ср|Чт|Пт|Сб|Вс|(?-i:[ETKNRLP])",
});

std::string any_of(std::span<const std::string_view> patterns) {
  std::string any;
  for (const std::string_view pattern : patterns) any.append(any.empty() ? "(?:" : "|").append(pattern);
  return any + ")";
}

/// `body`, with the parts of a date defined for it. A hyphen may be escaped, as in a manual page. The byte 0x85 must
/// be, since an extended pattern takes it for white space.
std::string with_parts(std::string_view body) {
  return R"((?xi)(?(DEFINE)
      (?<y> 19[7-9]\d | 20[0-5]\d )   (?<m> 1[0-2] | 0?[1-9] )   (?<d> 3[01] | [12]\d | 0?[1-9] )
      (?<mm> 1[0-2] | 0[1-9] )   (?<dd> 3[01] | [12]\d | 0[1-9] )   (?<hour> 2[0-3] | [01]?\d )
      (?<blank> [ ] | \xc2\xa0 | \xe2\x80\xaf | &nbsp; )
      (?<dash> \\?- )   (?<gap> (?&blank){1,2} (?:de[ ]|of[ ])? | (?&dash) | / )
      (?<day> (?&d) (?:st|nd|rd|th|er|\.)? )
      (?<month> )" +
         any_of(months) + R"( \.? (?![a-z]) )
      (?<weekday> )" +
         any_of(weekdays) + R"( \.? ,? (?&blank)+ )
      (?<zone> Z\b | [ ]? (?:UTC|GMT)? (?:\+|(?&dash)) \d\d (?: :?\d\d )? (?!\d)
             | [ ] \(? (?-i:UTC?|GMT|[A-Z]{1,3}[SDE]T|MSK) \b \)?
             | [ ] \( (?-i: (?:[A-Z][a-z]+[ ]){1,4} Time ) \) | \[ (?-i: UTC | [A-Z][a-z]+ / [A-Z][\w+-]+ ) \] )
      (?<clock> (?&hour) : [0-5]\d (?: :[0-6]\d (?:[.,]\d{1,9})? )? (?: (?&blank)? [ap]m\b )? (?&zone){0,3} )
      (?<eastern> (?&y) (?:年|\xeb\x85\x84) [ ]* (?&m) (?:月|월)
                  (?: [ ]* (?&d) (?:日|일|号) (?: \.? [ ]* (?: [\x80-\xff]{3} (?:曜日|요일) | 星期[\x80-\xff]{3} | \([\x80-\xff]{3}\) ) )? )? )
      (?<date> (?&y) (?: (?&dash) (?&m) (?&dash) | / (?&m) / | [.:]\d\d[.:] (?=\d\d[ T_-]\d\d[:.]) ) (?&d)
             | (?&eastern)
             | (?&d) (?: \.[ ]? (?&m) \.[ ]? | (?&dash) (?&d) (?&dash) ) (?&y)  |  (?&d) / (?&d) / (?: (?&y) | \d\d )
             | (?&day) (?&gap) (?&month) ,? (?&gap) (?: (?&y) | \d\d (?![\d:]) )  |  (?&dd) (?&month) (?&y)
             | (?&y) \.? (?&gap) (?&month) (?&gap) (?&d)
             | (?&month) (?: (?&gap) (?&day) )? ,? (?&gap) (?&y) )
    ) (?<![\w.]) (?:)" +
         std::string(body);
}

std::vector<std::uint64_t> numbers_of(std::string_view date) {
  static const Regex digits(R"(\d+)");
  static const std::vector<Regex> month_patterns = [] {
    std::vector<Regex> patterns;
    patterns.reserve(months.size());
    // The French for Tuesday, `mar.`, is not March.
    for (const std::string_view month : months) {
      patterns.emplace_back(R"((?i)(?<![a-z\x80-\xff])(?!^mar\.? +(?:\d+ )?[a-z])(?:)" + std::string(month) +
                            R"()(?![a-z\x80-\xff]))");
    }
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

}  // namespace

const Regex& date_pattern() {
  static const Regex pattern(with_parts(R"(
      (?&weekday)? (?: (?: (?&month) (?&gap) (?&d) | (?&day) (?&gap) (?&month) ) (?&blank) (?&clock) [ ] (?&y)
                     | (?&date) (?: (?: T | _ | : | (?&dash) | \.? ,? (?&blank){1,2} (?: (?:at|um|à|kl\.|-|@) [ ] )? )
                                    (?: (?&clock) | (?&hour) ([.-]) [0-5]\d (?: \g-1 [0-6]\d )? (?&zone)? )
                                  | (?&zone) )?
                     | (?&clock) ,? [ ] (?:on[ ])? (?&weekday)? (?&date) )
    | (?:D:)? (?&y) (?&mm) [0-3]\d [T_.-]? [0-2]\d [0-5]\d (?:[0-6]\d)? (?: Z | [+-]\d\d'?\d\d'? )?
    ) (?!\w | [.:]\d) | (?<=_|\d\.) (?&date) (?!\d))"));
  return pattern;
}

const Regex& possible_date_pattern() {
  static const Regex pattern(with_parts(R"(
      (?&y) ,[ ]? (?&m) ,[ ]? (?&d) (?: ,[ ]? \d\d? ){0,3}
    | (?&y) (?&dash) (?: W[0-5]\d (?: (?&dash) [1-7] )? | [0-3]\d\d | (?&mm) )
    | (?: (?&dd) \. (?&mm) \. \d\d | \d\d ([/-]) (?&mm) \g-1 (?&dd) | (?&weekday)? (?&month) (?&gap) (?&d) ) (?: [ ] (?&clock) )?
    | [12]\d (?&mm) (?&dd) (?: [T_.-]? [0-2]\d [0-5]\d (?:[0-6]\d)? )?
    | (?&clock) | (?&y) | 0x[5-7][\da-f]{7}
    ) (?!\w | [.:-]\d))"));
  return pattern;
}

bool are_one_moment(std::string_view left, std::string_view right) {
  return numbers_of(left) == numbers_of(right) &&
         (std::ranges::any_of(left, is_letter) || std::ranges::any_of(right, is_letter));
}

}  // namespace diffcause
