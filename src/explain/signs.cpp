#include "explain/signs.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>

#include "catalogue/catalogue.h"
#include "explain/parting.h"
#include "explain/situation.h"
#include "io/matches.h"
#include "io/tasks.h"
#include "io/text.h"

namespace diffcause {
namespace {

void name(Claim& claim, Cause cause, std::string_view id) {
  claim.revise(cause, real());
  claim.diagnosis = &diagnosis_named(cause, id);
}

/// For a habit that a tool took up in some release.
Version since(std::string tool, const std::string& release, bool is_newer_on_left, std::string habit) {
  Version version{std::move(tool), "before " + release, release + " or later", std::move(habit)};
  if (is_newer_on_left) std::swap(version.left, version.right);
  return version;
}

/// The changed code stays what it is, and gets a second claim.
void add_inferred_tool(JudgedFile& file, const Located& at, Version version) {
  file.claims.push_back(claim_about(*file.file, at, Cause::toolchain, real()));
  file.claims.back().versions = {std::move(version)};
}

std::string_view field_of(const Claim& claim) {
  return claim.at.change().name.empty() ? view_name(claim) : claim.at.change().name;
}

std::string without_binnmu(std::string_view text) {
  static const Regex suffix(R"(\+b\d+(?![\w.+~-]))");
  return replace_matches(suffix, text, "");
}

/// The version in the manifest at the top of an npm package, a crate or a jar.
std::optional<Sides<std::string_view>> manifest_versions(const Claim& claim) {
  static const Regex place(
      R"(^(?:(?:[^/]+/)?(?:package\.json:version|(?:Cargo|pyproject)\.toml:(?:package|project)[/.]version))"
      R"(|META-INF/MANIFEST\.MF:(?:Implementation|Bundle)-Version)\z)");
  static const Regex version(R"(\d[\w.+~-]*)");
  const Change& change = claim.at.change();
  const Reading& reading = change.sites.left.reading;
  const auto keyed = std::ranges::find_if(reading, [](const Passage& passage) { return !passage.key.empty(); });
  const std::string_view key = change.name.empty() && keyed != reading.end() ? keyed->key.view() : change.name;
  if (key.empty() || !place.found_in(claim.file->full_names.left + ":" + std::string(key))) return std::nullopt;
  return Sides<std::string_view>{version.find(claim.values.left).value_or(""),
                                 version.find(claim.values.right).value_or("")};
}

/// Returns whether the two sides are different releases of a package.
bool read_package_version(Claim& claim) {
  static const Regex field(
      R"(^(?:(?:control|changes|buildinfo|dsc|python-metadata):Version|rpm:VERSION|pkginfo:pkgver|conda-metadata:version)$)");
  if (!claim.is(Cause::content)) return false;
  const std::optional<Sides<std::string_view>> declared = manifest_versions(claim);
  const auto [left, right] = declared.value_or(claim.values);
  if (left.empty() || right.empty() || left == right ||
      !(declared || field.found_in(claim.file->node->format + ":" + std::string(field_of(claim)))))
    return false;
  const bool is_binnmu = !control_field(claim).empty() && without_binnmu(left) == without_binnmu(right);
  name(claim, Cause::content, is_binnmu ? "debian-binnmu" : "package-version");
  claim.versions = {{"version", std::string(trim(left, " \t\r\n\"")), std::string(trim(right, " \t\r\n\""))}};
  return !is_binnmu;
}

/// Each package that a field names, with its bounds.
std::map<std::string, std::string> relations_in(std::string_view field) {
  static const Regex package(R"(^[^\s(]+)");
  std::map<std::string, std::string> relations;
  const std::string text = without_binnmu(field);
  for (const std::string_view item : split(text, ',')) {
    const std::string_view relation = trim(item);
    const std::optional<std::string_view> package_name = package.find(relation);
    if (!package_name) continue;
    const std::string_view bound = trim(text_after(relation, *package_name), " ()");
    std::string& bounds = relations[std::string(*package_name)];
    bounds.append(bounds.empty() ? "" : ", ").append(bound.empty() ? "any" : bound);
  }
  return relations;
}

/// The helpers of a language write the version that was installed into Depends. For a shared library, dpkg-shlibdeps
/// writes the oldest version that has each imported symbol, so a patch can move that bound too.
void read_relations(Claim& claim, bool is_compiled_otherwise, bool is_update) {
  static const Regex field(R"(^(?:(?:Pre-)?Depends|Recommends|Suggests|(?:Static-)?Built-Using)$)");
  static const Regex language(
      R"(^(?:perl|r-base-core|(?:python3|ruby|ocaml|ghc|erlang-base|rustc|golang|gcc)(?:-?[\d.]+)?(?::any)?)$)");
  static const Regex runtime(R"(^lib(?:c6|gcc|stdc\+\+))");
  if (!field.found_in(control_field(claim))) return;
  std::map<std::string, Version> all;
  for (const auto& [package, bounds] : relations_in(claim.values.left)) all[package].left = bounds;
  for (const auto& [package, bounds] : relations_in(claim.values.right)) all[package].right = bounds;
  std::vector<Version> versions;
  for (const auto& [package, bounds] : all) {
    if (bounds.left != bounds.right) versions.push_back({package, bounds.left, bounds.right});
  }
  const auto all_are = [&versions](const Regex& pattern) {
    return std::ranges::all_of(versions, [&pattern](const Version& version) {
      return !version.left.empty() && !version.right.empty() && pattern.found_in(version.name);
    });
  };
  if (versions.empty() || (is_compiled_otherwise && all_are(runtime))) return;
  const bool is_of_language = !is_update && all_are(language);
  claim.revise(is_of_language ? Cause::toolchain : Cause::dependency, real());
  claim.versions = std::move(versions);
}

/// dh_installchangelogs cuts off the old entries, and says so in their place.
void read_trimmed_changelog(JudgedFile& file) {
  static const Regex changelog(R"((?:^|/)(?:changelog|NEWS)(?:\.Debian)?(?:\.gz-content)?$)");
  static const Regex notice(R"(^# Older entries have been removed from this changelog\.)");
  static const Regex ending(R"(^(?:# Older entries have been|# To read the complete changelog use|\s*\z))");
  if (!changelog.found_in(file.file->names.left)) return;
  const auto first = std::ranges::find_if(file.claims, [](const Claim& claim) {
    return notice.found_in(claim.values.left) != notice.found_in(claim.values.right);
  });
  if (first == file.claims.end()) return;
  const bool on_left = notice.found_in(first->values.left);
  const Sides<Site>& start = first->at.change().sites;
  const std::uint64_t cut = (on_left ? start.left : start.right).position;
  for (Claim& claim : file.claims) {
    const Sides<Site>& sites = claim.at.change().sites;
    const std::uint64_t line = (on_left ? sites.right : sites.left).position;
    if (!claim.is_real() || !ending.found_in(on_left ? claim.values.left : claim.values.right) ||
        (line != 0 && line + 1 < cut))
      continue;
    claim.revise(Cause::toolchain, real());
    claim.versions = {since("debhelper", "13.10", on_left, "the trimmed entries")};
  }
}

/// The linker binds an import to the newest version of it that the C library has.
void read_symbol_versions(JudgedFile& file) {
  static const Regex import(R"((?<![\w.])\w{1,200}@@?GLIBC_\d[\d.]*)");
  if (file.file->node->format != "elf") return;
  std::map<std::string_view, Sides<std::string_view>> releases;
  std::map<std::string_view, Located> places;
  for (const Claim& claim : file.claims) {
    if (claim.at.node->role == Difference::Role::function) continue;
    for (const auto side : {&Sides<std::string_view>::left, &Sides<std::string_view>::right}) {
      const std::optional<std::string_view> found = import.find(claim.values.*side);
      if (!found) continue;
      const std::string_view symbol = found->substr(0, found->find('@'));
      releases[symbol].*side = found->substr(found->rfind('_') + 1);
      places.emplace(symbol, claim.at);
    }
  }
  const auto numbers = [](std::string_view release) {
    std::vector<std::uint64_t> parts;
    for (const std::string_view part : split(release, '.')) parts.push_back(parse_unsigned(part).value_or(0));
    return parts;
  };
  for (const auto& [symbol, release] : releases) {
    if (release.left.empty() || release.right.empty() || release.left == release.right) continue;
    const bool on_left = numbers(release.left) > numbers(release.right);
    add_inferred_tool(
        file, places.at(symbol),
        since("glibc", std::string(on_left ? release.left : release.right), on_left, std::string(symbol)));
    return;
  }
}

/// A program may quote what `gcc -v` prints. The two strings need not have been paired with each other.
void read_quoted_compiler(JudgedFile& file) {
  static const Regex banner(R"((?<![\d.])(\d+\.\d+\.\d+)(?= (?:\d{8} )?\([A-Z][\w ]* \1-[^)]*\)))");
  if (!file.file->is_compiled()) return;
  Sides<std::string_view> releases;
  std::optional<Located> place;
  for (const Claim& claim : file.claims) {
    if (claim.is(Cause::toolchain) && claim.versions.empty()) return;
    if (!claim.is(Cause::content)) continue;
    releases = {banner.find(claim.values.left).value_or(releases.left),
                banner.find(claim.values.right).value_or(releases.right)};
    if (!place && !releases.left.empty()) place = claim.at;
  }
  if (place && !releases.right.empty() && releases.left != releases.right)
    add_inferred_tool(file, *place, {"gcc", std::string(releases.left), std::string(releases.right)});
}

/// A class records no compiler, but releases of javac translate the same source in different ways, even for one target.
void read_javac_habits(JudgedFile& file) {
  struct Habit {
    std::string release;
    Regex before;
    Regex after;
    std::string what;
  };
  static const auto habits = std::to_array<Habit>({
      {"9", Regex(R"(invokevirtual .*java/lang/Object\W+getClass\b)"),
       Regex(R"(invokestatic .*java/util/Objects\W+requireNonNull\b)"), "a check for null"},
      {"15", Regex(R"(^\z)"), Regex(R"(^\$values \(\)\[L)"), "the method $values"},
      {"18", Regex(R"(invokevirtual .*java/lang/Object\W+(?:toString|hashCode|equals|getClass)\b)"),
       Regex(R"(invokeinterface \S+\W+(?:toString|hashCode|equals|getClass)\b)"), "a call through an interface"},
  });
  if (file.file->node->format != "java-class") return;
  for (const Habit& habit : habits) {
    for (const Claim& claim : file.claims) {
      const auto [left, right] = claim.values;
      const bool on_left = habit.after.found_in(left) && habit.before.found_in(right);
      if (!claim.is_real() || !(on_left || (habit.after.found_in(right) && habit.before.found_in(left)))) continue;
      add_inferred_tool(file, Located(claim.at), since("javac", habit.release, on_left, habit.what));
      return;
    }
  }
}

/// conda-build and rattler-build pack the recipe with the exact packages that they installed.
void read_rendered_recipe(Claim& claim) {
  static const Regex recipe(R"((?:^|/)info/recipe/meta\.yaml$)");
  static const Regex installed(R"(^(?: +- [\w.-]+ \d[\w.!+]* \w+\n)?\z)");
  if (recipe.found_in(claim.file->names.left) && installed.found_in(claim.values.left) &&
      installed.found_in(claim.values.right))
    claim.revise(Cause::toolchain, harmless(Ground::inert, "conda-build notes it, and no installer reads it"));
}

/// The version of a package in a list of what is required, or in the name of a library.
void read_required_version(Claim& claim) {
  static const Regex list(
      R"((?:^|/)(?:(?:Cargo|poetry|uv|yarn|Gemfile|composer|Pipfile)\.lock|package-lock\.json|npm-shrinkwrap\.json)"
      R"(|pnpm-lock\.yaml|go\.sum|gradle\.lockfile|requirements[\w-]*\.txt|META-INF/DEPENDENCIES)$)");
  static const Regex library(R"(\blibs?/[\w.-]+-\d[\w.+-]*\.jar\b)");
  static const Regex key(R"((?:^|, )Class-Path$|^NEEDED$|(?i:dependenc(?:y/version|ies/[^/]+))$)");
  static const Regex version(R"((?<=\.so\.)\d[\d.]*|(?<![A-Za-z\d.])v?\d+\.\d[\w.+~-]*?(?=\.jar\b|[^\w.+~-]|\z))");
  const Change& change = claim.at.change();
  if (!change.left || !change.right) return;
  const auto is_key = [](const Passage& passage) { return key.found_in(passage.key.view()); };
  if (!list.found_in(claim.file->names.left) && !library.found_in(*change.left) && !key.found_in(change.name) &&
      std::ranges::none_of(change.sites.left.reading, is_key))
    return;
  if (replace_matches(version, *change.left, "") != replace_matches(version, *change.right, "")) return;
  if (const std::optional<Spans> spans = Parting::after(claim.values, {0, 0}).matching(version, 64)) {
    claim.revise(Cause::dependency, real());
    claim.values = *spans;
  }
}

/// Build tools that note the state of the checkout. Each pattern must match the whole of a line or field.
void read_checkout(Claim& claim) {
  struct Record {
    std::string_view id;
    Regex file;
    Regex line;
  };
  static const auto records = std::to_array<Record>({
      {"git-properties", Regex(R"((?:^|/)git\.(?:properties|json)$)"),
       Regex(R"((?x) ^ \s* ("?) git \. (?: branch | tags? | dirty | commit\.(?:id|message|user)[\w.-]*
                | (?:closest\.tag|local\.branch|total|remote)\.[\w.]+ ) \1
                (?: = (?:[^\\\n]|\\.)*+ | \ ?:\ "(?:[^"\\]|\\.)*+",? ) \s*\z)")},
      {"manifest-commit", Regex(R"((?:^|/)MANIFEST\.MF$)"),
       Regex(R"((?i)^(?:Git-|SCM-(?:Git-)?)(?:Revision|Branch|Commit|Tag|Dirty|Describe|Remote|Sha)[\w-]*: .*\s*\z)")},
      {"cargo-vcs-info", Regex(R"((?:^|/)\.cargo_vcs_info\.json$)"),
       Regex(R"(^\s*"(?:sha1": "[\da-f]{40}"|dirty": true),?\s*\z)")},
      {"npm-git-head", Regex(R"((?:^|/)package\.json$)"), Regex(R"(^\s*"gitHead": "[\da-f]{40}",?\s*\z)")},
  });
  const Change& change = claim.at.change();
  for (const Record& record : records) {
    const auto fits = [&](const std::optional<std::string>& value) {
      return !value || record.line.found_in(*value) ||
             (!change.name.empty() && record.line.found_in(change.name + ": " + *value));
    };
    if (!record.file.found_in(claim.file->names.left) || !(change.left || change.right) || !fits(change.left) ||
        !fits(change.right))
      continue;
    name(claim, Cause::vcs_state, record.id);
    // Outside a jar, a file of this name may as well tell a program what to fetch.
    const bool is_sure = record.id != "git-properties" || claim.file->formats.find("zip") != std::string::npos;
    claim.ruling = is_sure ? harmless(Ground::recorded, "its name says that it records the checkout")
                           : unproven("it is the value of a setting");
  }
}

}  // namespace

const Diagnosis& diagnosis_named(Cause cause, std::string_view id) {
  const std::vector<Diagnosis>& family = catalogue().diagnoses.at(cause);
  const auto found = std::ranges::find(family, id, &Diagnosis::id);
  return found != family.end() ? *found : family.back();
}

std::string_view control_field(const Claim& claim) {
  const std::string& format = claim.file->node->format;
  return format == "control" || format == "changes" || format == "buildinfo" ? field_of(claim) : std::string_view();
}

void read_signs(std::vector<JudgedFile>& files) {
  std::atomic<bool> is_update = false;
  std::atomic<bool> is_compiled_otherwise = false;
  for_each_index(files.size(), [&](std::size_t i) {
    JudgedFile& file = files[i];
    for (Claim& claim : file.claims) {
      if (read_package_version(claim)) is_update = true;
    }
    read_trimmed_changelog(file);
    read_quoted_compiler(file);
    read_symbol_versions(file);
    read_javac_habits(file);
    const auto tells_of_tools = [](const Claim& claim) {
      return claim.is(Cause::toolchain) || claim.is(Cause::build_flags);
    };
    if (file.file->is_compiled() && std::ranges::any_of(file.claims, tells_of_tools)) is_compiled_otherwise = true;
  });
  for_each_index(files.size(), [&](std::size_t i) {
    for (Claim& claim : files[i].claims) {
      const bool is_edit = claim.is(Cause::content) && claim.at.change().kind == Kind::text &&
                           claim.at.change().objection.weight == Objection::Weight::none;
      if (is_edit) read_relations(claim, is_compiled_otherwise, is_update);
      if (is_edit) read_rendered_recipe(claim);
      if (is_edit) read_checkout(claim);
      if (claim.is(Cause::content) || claim.is(Cause::added_or_removed)) read_required_version(claim);
    }
  });
}

}  // namespace diffcause
