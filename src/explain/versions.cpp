// Each side of a claim is read by itself, as a name and a version. The sides are then paired by name over the whole
// file, since lists of packages are compared line by line and slip against each other when one is added.

#include "explain/versions.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "explain/parting.h"
#include "explain/situation.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr std::size_t longest_text = 300;
constexpr std::size_t most_versions = 1000;

struct Release {
  std::string name;
  std::string version;
};

/// The banners by which compilers and linkers sign their work.
std::optional<Release> banner_in(std::string_view text) {
  static const auto banners = std::to_array<std::pair<std::string_view, Regex>>({
      {"rustc", Regex(R"(\brustc (?:version )?\K\d+\.\d[\w.-]*(?: \([^)]*\))?|/rustc/\K[\da-f]{9})")},
      {"clang", Regex(R"(\b[Cc]lang (?:version )?\K\d+\.\d[\w.+~-]*(?: \([^)]*\))?)")},
      {"gcc",
       Regex(R"((?:\bGNU [A-Z][\w+]* |\b(?:gcc|GCC|g\+\+) (?:version )?)\K\d+\.\d[\d.]*(?: \d{8})?(?: \([^)]*\))?)")},
      {"gcc", Regex(R"((?:/c\+\+|/gcc/[\w-]+)/\K[\d.]+(?=/)|^(\d+\.\d+\.\d+) (?:\d{8} )?\([A-Z][\w ]* \1-[^)]*\))")},
      {"Go", Regex(R"(\bgo\K1\.\d[\w.]*)")},
      {"LLD", Regex(R"(\bLLD \K\d[\w.]*)")},
  });
  // GCC puts the release of the distribution before its own.
  static const Regex vendor(R"(\b(?:GCC:|gcc|g\+\+) \K\([^)]*\)(?= \d))");
  if (const std::optional<std::string_view> release = vendor.find(text))
    return Release{"gcc",
                   std::string(split(trim(text_after(text, *release)), ' ').front()).append(" ").append(*release)};
  for (const auto& [name, pattern] : banners) {
    if (const auto version = pattern.find(text)) return Release{std::string(name), std::string(*version)};
  }
  return std::nullopt;
}

/// Whose version a field holds, if its value does not say.
std::string owner_of(const Claim& claim) {
  static const auto owners = std::to_array<std::pair<std::string_view, Regex>>({
      {"JDK", Regex(R"(^java-class:compiled against|:(?:.*, )?(?:Created-By|Build-Jdk(?:-Spec)?)$)")},
      {"R", Regex(R"(^rd[sb]:)")},
      {"FontForge", Regex(R"(:FontForge release$)")},
      {"Python", Regex(R"(^pyc:)")},
      {"rpm", Regex(R"(:RPMVERSION$)")},
  });
  const Change& change = claim.at.change();
  const Reading& reading = change.sites.left.reading;
  const auto keyed = std::ranges::find_if(reading, [](const Passage& passage) { return !passage.key.empty(); });
  std::string_view key = !change.name.empty()     ? change.name
                         : keyed != reading.end() ? keyed->key.view()
                                                  : view_name(claim);
  const std::string field = claim.file->node->format + ":" + std::string(key.substr(0, longest_text));
  for (const auto& [name, pattern] : owners) {
    if (pattern.found_in(field)) return std::string(name);
  }
  static const Regex core(R"((?i)^(?:version (?:of|that replaces) |.*node_modules/)?_?\K.+?(?=(?:[ _/-]?version)?$))");
  return std::string(core.find(key.substr(0, longest_text)).value_or("version"));
}

std::optional<Release> release_of(const Claim& claim, const std::optional<std::string>& value, std::string_view span) {
  static const Regex version(R"((?:[<>=~!]=? ?\d|(?<![A-Za-z\d.])v?\d+(?:[.:+~-]\d|["\s)]*$))[^"\n]*)");
  static const Regex last_name(R"((?i)(?!version\b)(?<![\w:.+-])[a-z][\w:.+-]*?(?=(?:,? version:?)?[\s"(/@=-]*v?\z))");
  if (!value || value->empty() || span.size() > longest_text) return std::nullopt;
  const std::size_t begin = position_in(*value, span);
  const std::size_t context = std::min<std::size_t>(begin, 80);
  const std::string_view around = std::string_view(*value).substr(begin - context, context + span.size() + 1);
  if (claim.is(Cause::toolchain)) {
    if (std::optional<Release> compiler = banner_in(trim(around))) return compiler;
  }
  const bool is_whole = span.size() == value->size();
  const std::optional<std::string_view> number = is_whole ? version.find(span) : span;
  if (!number) return std::nullopt;
  const std::string_view before = text_before(around, *number);
  const std::string_view name = is_whole ? trim(before, " \t\"(/_-") : last_name.find(before).value_or("");
  std::string_view text = trim(*number, " \t\r,");
  if (text.find('(') == std::string_view::npos) text = trim_end(text, ")");
  return Release{name.empty() || name.ends_with(':') ? owner_of(claim) : std::string(name), std::string(text)};
}

/// What stands in brackets after a version matters only if the rest is equal.
void shorten(Version& version) {
  const auto main_part = [](const std::string& text) { return text.substr(0, text.find(" (")); };
  if (main_part(version.left) == main_part(version.right) || version.name == "class file") return;
  version.left = main_part(version.left);
  version.right = main_part(version.right);
}

bool is_compiler(std::string_view name) {
  static const Regex names(
      R"((?i)^(?:compiler|gcc|g\+\+|gxx|gfortran|clang|rustc?|go|golang|ghc|ocaml|JDK|javac|openjdk)(?:$|[-_](?:\d|impl)))");
  return names.found_in(name);
}

bool is_beside_compiler(std::string_view name) {
  static const Regex names(R"(^(?:binutils|LLD|mold|glibc|libc6-dev|sysroot)\b)");
  return names.found_in(name);
}

int rank_of(const Version& version) {
  const int rank = is_compiler(version.name) ? 0 : is_beside_compiler(version.name) ? 1 : 2;
  return rank + (version.left.empty() || version.right.empty() ? 6 : version.inferred_from.empty() ? 0 : 3);
}

/// The versions that the claims about one file show.
std::vector<Version> versions_in_file(const std::vector<const Claim*>& claims) {
  std::vector<Version> found;
  std::map<std::string, Version> listed;
  for (const Claim* claim : claims) {
    found.insert(found.end(), claim->versions.begin(), claim->versions.end());
    if (!claim->versions.empty() || !(claim->is(Cause::toolchain) || claim->is(Cause::dependency))) continue;
    const Change& change = claim->at.change();
    // Beside another compiler, its options count as the toolchain too.
    if (change.kind == Kind::linking || change.kind == Kind::build_flags || change.name == "options") continue;
    const std::optional<Release> left = release_of(*claim, change.left, claim->values.left);
    const std::optional<Release> right = release_of(*claim, change.right, claim->values.right);
    if (left && right && left->name == right->name) {
      found.push_back({left->name, left->version, right->version});
    } else if (left && right && claim->file->is_compiled() && is_compiler(left->name) && is_compiler(right->name)) {
      const auto spelled = [](const Release& release) { return release.name + " " + release.version; };
      found.push_back({"compiler", spelled(*left), spelled(*right)});
    } else {
      if (left) listed[left->name].left = left->version;
      if (right) listed[right->name].right = right->version;
    }
  }
  // A further compiler on one side only is that of the start-up files.
  const bool names_compiler = std::ranges::any_of(found, is_compiler, &Version::name);
  for (const auto& [name, version] : listed) {
    if (!(names_compiler && is_compiler(name) && claims.front()->file->is_compiled()))
      found.push_back({name, version.left, version.right});
  }
  std::erase_if(found, [](const Version& version) { return version.left == version.right; });
  return found;
}

}  // namespace

std::vector<std::pair<Version, const ChangedFile*>> versions_in(std::span<const Claim* const> claims) {
  std::vector<const ChangedFile*> files;
  std::map<const ChangedFile*, std::vector<const Claim*>> by_file;
  for (const Claim* claim : claims) {
    if (by_file[claim->file].empty()) files.push_back(claim->file);
    by_file[claim->file].push_back(claim);
  }
  std::vector<std::pair<Version, const ChangedFile*>> all;
  for (const ChangedFile* file : files) {
    for (Version& version : versions_in_file(by_file[file])) {
      if (version.name.starts_with("dh_")) version.name = "debhelper";
      shorten(version);
      all.emplace_back(std::move(version), file);
    }
  }
  std::ranges::stable_sort(all, {}, [](const auto& entry) { return rank_of(entry.first); });
  std::set<std::string> seen;
  std::erase_if(all, [&seen](const auto& entry) {
    // A lock file does not always name a package on the line of its version.
    const Version& version = entry.first;
    return seen.size() == most_versions || !seen.insert(version.name == "version" ? version.left : version.name).second;
  });
  return all;
}

bool shows_compiler(const Claim& claim) {
  const auto makes_code = [](const Version& tool) { return is_compiler(tool.name) || is_beside_compiler(tool.name); };
  return claim.is(Cause::toolchain) && std::ranges::any_of(versions_in_file({&claim}), makes_code);
}

}  // namespace diffcause
