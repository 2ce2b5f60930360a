#include "explain/rules/environment.h"

#include <algorithm>
#include <initializer_list>

#include "io/text.h"

namespace diffcause {
namespace {

std::optional<SpanMatch> first_match(Cause cause, std::initializer_list<const Regex*> patterns,
                                     const Parting& parting) {
  for (const Regex* pattern : patterns) {
    if (const std::optional<Spans> spans = spans_matching(*pattern, parting)) return SpanMatch{{cause}, *spans};
  }
  return std::nullopt;
}

/// As the letters and digits that mktemp draws do, and words and serial numbers do not.
bool look_drawn_at_random(const Spans& words) {
  if (words.left.size() != words.right.size()) return false;
  const std::size_t shared = common_prefix_size(words.left, words.right);
  const std::size_t length = words.left.size() - shared - common_suffix_size(words.left, words.right);
  std::size_t differing = 0;

  const auto class_of = [](char c) { return is_digit(c) ? 0 : c >= 'a' ? 1 : 2; };
  const auto is_mixed = [&](std::string_view word) {
    // A capital at the start, or a number at the end, is what people write too.
    const std::string_view drawn = trim_end(word.substr(shared, length), "0123456789");
    return drawn.size() > 1 &&
           (class_of(drawn[0]) == 0 || std::ranges::any_of(drawn.substr(1), [&](char c) { return class_of(c) != 1; }));
  };
  for (std::size_t i = shared; i < shared + length; ++i) differing += words.left[i] != words.right[i] ? 1 : 0;
  return differing >= 4 && 3 * differing >= 2 * length && is_mixed(words.left) && is_mixed(words.right);
}

/// In a file that configures a program, a value is one that it will use, whatever its key says.
bool is_setting(const Parting& parting) {
  static const Regex settings(R"((^|/)etc/|\.(conf|cfg|ini|env|service)$)");
  return settings.found_in(parting.file.node->left_title) && parting.is_in_statement();
}

/// Two draws share little at either end.
bool differ_throughout(const Spans& spans) {
  const std::size_t shared = common_prefix_size(spans.left, spans.right) + common_suffix_size(spans.left, spans.right);
  return 2 * shared <= std::max(spans.left.size(), spans.right.size());
}

/// People choose round numbers, runs of digits and the constants of well-known hash functions.
bool are_drawn_numbers(const Spans& numbers) {
  static const Regex chosen(R"((?i)000|(\w)\1{3}|1234|1337|31415|dead|beef|cafe|9e3779|9747b28c|811c9dc5|^5381$)");
  return differ_throughout(numbers) && !chosen.found_in(numbers.left) && !chosen.found_in(numbers.right);
}

std::optional<SpanMatch> match_kernel(const Parting& parting) {
  static const Regex uname(
      R"((?i)\bLinux \K[\w.-]+ \d+\.\d+[\w.+~-]* #\d.{0,120}?(?= (?:x86_64|i[3-6]86|aarch64|armv\w+|ppc64\w*|s390x|riscv64)\b))");
  static const Regex kernel(
      R"((?i)(?:\b(?-i:Linux|Darwin|FreeBSD)[ /-](?:version )?|(?:kernel(?:[_ -]?(?:version|release))?|uname(?:[_ ]-?r)?|osvers|os[._ -](?:version|release))\W{1,4}|\bnode='[\w.-]+', release=')\K)"
      R"(\d+\.\d+\.\d+(?:[\w.+~-]*\w)?)");
  static const Regex host_and_kernel(
      R"((?:\bLinux \K[\w.-]+ |'Linux', node='\K[\w.-]+', release=')\d+\.\d+\.\d+(?:[\w.+~-]*\w)?)");
  static const Regex needs_kernel(
      R"((?i)vermagic|depends|requires|minimum|(?<![a-z])m(in|ax)[_-]|at least|or (later|newer)|ABI:)");
  return needs_kernel.found_in(parting.context)
             ? std::nullopt
             : first_match(Cause::build_host, {&uname, &kernel, &host_and_kernel}, parting);
}

/// A name after a key such as `BUILD_HOST`.
std::optional<SpanMatch> match_keyed_host(const Parting& parting) {
  static const Regex keyed(
      R"((?i)(?:(?:buil[dt]|compiled?|configured?|packaged?|cf)[_ .-]?(?:host(?:_?name)?|user(?:[_.]?name)?|machine|node|by|on|who)|\bbuilder)_*\b[\s"':=>]{1,8}\K)"
      R"((?:[a-z_][\w.@-]*\w|[\da-f]{12})(?![\w(]|:\S))");
  // msginit and packagers' tools make up an address from the user and the host, which has no domain.
  static const Regex made_up_address(
      R"((?i)(?:Last-Translator|Packager)\b[ :=]+\K[^<>\n]{0,40}<[a-z_][\w.-]*@[\w-]+(?:\.local(?:domain)?|\.\(none\))?>)"
      R"(|^[^<>\n]{0,40}<[a-z_][\w.-]*@[\w-]+(?:\.local(?:domain)?|\.\(none\))?>$)");
  static const Regex names_a_packer(R"((?i)^ ?(Last-Translator|Packager)\b)");
  static const Regex plain_key(
      R"((?i)\b(?:host(?:_?name)?|user(?:_?name)?)["']?\s*[:=]\s*["']?\K[a-z_][\w.-]*\w(?=["']|\s*$))");
  if (auto match = first_match(Cause::build_host, {&keyed}, parting)) return match;
  if (names_a_packer.found_in(parting.context)) return first_match(Cause::build_host, {&made_up_address}, parting);
  return parting.file.is_about_the_build() ? first_match(Cause::build_host, {&plain_key}, parting) : std::nullopt;
}

/// A name in a sentence such as `built by alice on aspen`.
std::optional<SpanMatch> match_phrased_host(const Parting& parting) {
  static const Regex phrased(
      R"((?i)(?:\b(?:by|host|user|machine)|(?:^|built|compiled|configured|generated|\d|UTC|\bby \S+),? on(?: host)?):? \(?\K(?!host )[a-z_][\w.@-]*\w(?![\w(]|:\S))"
      R"(|(?<![\w.@-])[a-z_][\w.-]*@[\w.-]*\w(?![\w:])|^; \K[a-z_][\w.-]*$)");
  // A semicolon or a pipe starts another statement, except before the user in R's `Packaged` field.
  static const Regex says_built(
      R"((?i)(\b(built|compiled|configured|packaged|build (info|by|on)|generated (on|at)|Linux version)\b|\b(generated|created|made) by [\w.-]*(@| on )))"
      R"(([^;|&]|(?<=UTC);)*\z)");
  static const Regex by_someone(R"((?i)\b(generated|created|made) by [\w.-]+(@| on (?!\d|\w+ \d)))");
  static const Regex ends_with_by(R"((?i) by [\w.-]*\z)");
  const bool is_said = says_built.found_in(parting.lead) ||
                       (by_someone.found_in(parting.context) && ends_with_by.found_in(parting.lead));
  return is_said ? first_match(Cause::build_host, {&phrased}, parting) : std::nullopt;
}

std::optional<SpanMatch> match_random_id(const Parting& parting) {
  static const Regex uuid(
      R"((?i)(?<![\da-f])[\da-f]{8}-[\da-f]{4}-[14][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}(?![\da-f]))");
  static const Regex bare_uuid(R"(\b[\da-f]{12}4[\da-f]{3}[89ab][\da-f]{15}\b)");
  static const Regex says_id(R"((?i)uuid|guid|buil[dt]|generat|nonce|stamp|(?<![a-z][_-]|[a-z])id\b)");
  const bool is_said = says_id.found_in(parting.context);
  if (auto match = is_said ? first_match(Cause::randomness, {&bare_uuid}, parting) : std::nullopt) return match;
  return is_said || !parting.is_in_statement() ? first_match(Cause::randomness, {&uuid}, parting) : std::nullopt;
}

}  // namespace

std::optional<SpanMatch> match_build_host(const Parting& parting) {
  if (is_setting(parting)) return std::nullopt;
  if (auto match = match_kernel(parting)) return match;
  if (auto match = match_keyed_host(parting)) return match;
  return match_phrased_host(parting);
}

std::optional<SpanMatch> match_randomness(const Parting& parting) {
  // As Python, Perl, Java, xsltproc, tar, LLVM and Python's MIME writer print an address, a process ID or a draw.
  static const Regex numbered(
      R"((?i)(?:\b(?:object|instance|function \S+|\(0x\w+\)) at |\b(?-i:HASH|ARRAY|CODE|SCALAR)\(|["#]id[mp]|PaxHeaders\.|\.llvm\.|={15})\K(?:0x[\da-f]+|\d{3,})\b)"
      R"(|(?-i:\b[a-z]\w*(?:\.\w+)*\.[A-Z][\w$]*;?@\K[\da-f]{6,8}\b))");
  static const Regex seed(
      R"((?i)(?<![a-z])(?:(?:python)?(?:hash|random)[_-]?)?seed\b[\s"':=]{1,6}\K(?:0x[\da-f]+|\d{3,})\b)");
  static const Regex known_temporary(
      R"((?:\btmp\.\K[A-Za-z\d]{10}|(?:/tmp/tmp|\btmp(?=[a-z_]{0,7}\d|\w{8}\.)|/pip-[a-z-]+-|/build-(?:env|via-sdist)-)\K[a-z\d_]{8}|\bcc\K[A-Za-z\d]{6}(?=\.(?:o|s|c|res|ltrans\w*)\b)|\bgo-build\K\d{6,})(?![A-Za-z\d]))");
  static const Regex in_file_name(
      R"((?i)(?:\bte?mp(?:dir)?[/._-](?:[\w.-]*[._-])?|^[\w+-]+\.)\K[a-z\d]{6,}(?=/|\W|$)|(?<![a-z\d])[a-z\d]{6,}(?=\.(?:c|cc|cpp|cxx|s|o|i|ii|h|rs|go|tmp)\b))");
  static const Regex secret(R"((?i)passw|secret|token|(api|licen[cs]e|admin|access|auth|private).?key|credential)");
  if (secret.found_in(parting.context)) return std::nullopt;
  if (auto match = match_random_id(parting)) return match;
  if (auto match = first_match(Cause::randomness, {&numbered}, parting)) return match;
  if (auto match = first_match(Cause::randomness, {&known_temporary}, parting);
      match && differ_throughout(match->spans))
    return match;
  if (auto match = first_match(Cause::randomness, {&seed}, parting))
    return are_drawn_numbers(match->spans) && !is_setting(parting) ? match : std::nullopt;
  auto match = first_match(Cause::randomness, {&in_file_name}, parting);
  return match && look_drawn_at_random(match->spans) ? match : std::nullopt;
}

std::optional<SpanMatch> match_toolchain(const Parting& parting) {
  static const Regex made_with(
      R"((?i)\b(?:(?:generated|created|built|compiled|produced|made) (?:automatically )?(?:by|with|using)|(?<![/@.-])(?:generator|compiler)(?=["']?(?::|\s+content=|\s+=\s)))\b[^\d\n]{0,48}(?:\w\d\w* )?v?\K)"
      R"(\d+\.\d+(?:[\w.+~-]*\w)?(?: \([^)\n]{1,60}\))?)");
  static const Regex compiler(
      R"((?:\bGCC: \K\([^)]*\) [\w. ]*\w|\b(?:gcc|clang|rustc) (?:version )?\K\d+\.\d+[\w.+~-]*(?: \([^)\n]{1,60}\))?|\bgo\K1\.\d+(?:\.\d+)?|/rustc/\K[\da-f]{40})"
      R"(|(?:\bBuild-Jdk[\w-]*|^rubygems_version|"_(?:node|npm)Version"): "?\K\d[\w.+-]*))");
  static const Regex is_requirement(R"((?i)depends|requires|minimum|>=)");
  return is_requirement.found_in(parting.context) ? std::nullopt
                                                  : first_match(Cause::toolchain, {&made_with, &compiler}, parting);
}

std::optional<SpanMatch> match_build_flags(const Parting& parting) {
  static const Regex says_flags(
      R"((?i)(compiled|built|configured) with|(build|compiler?|configure)[_ -]?(flags|options|args)|\b(C|CXX|CPP|LD)FLAGS\b|compiler: )");
  // Only options that tune the compiler: others can load a plug-in, or turn hardening off.
  static const Regex options(
      R"((?<![\w-])(-(?:O\w*|g\w*|W(?!l,)[\w=+-]+|f(?!plugin|(?:no-)?(?:stack|cf-|pi[ce]|PI[CE]))[\w=+,-]+|m[\w=.-]+|std=[\w+]+|pipe|DNDEBUG)(?![\w/]))(?: (?1))*)");
  return says_flags.found_in(parting.context) ? first_match(Cause::build_flags, {&options}, parting) : std::nullopt;
}

}  // namespace diffcause
