#include "review/topics.h"

#include <algorithm>

#include "io/regex.h"
#include "io/text.h"

namespace diffcause::review {
namespace {

bool is_in_control_archive(const ChangedFile& holder) {
  return std::ranges::any_of(holder.path, [](const std::string& title) { return title.starts_with("control.tar"); });
}

}  // namespace

std::optional<Topic> topic_of_file(std::string_view name, std::string_view format, const ChangedFile& holder) {
  static const Regex maintainer_script(R"((?:^|/)(?:(?:pre|post)(?:inst|rm)|config|triggers)\z)");
  static const Regex runs(R"((?x) (?:^|/) (?:
        DEBIAN/(?: (?:pre|post)(?:inst|rm) | config | triggers ) | \.INSTALL | \.(?:pre|post)-(?:(?:de)?install|upgrade)
      | \.trigger | \.[^/]+-(?:pre|post)-(?:un)?link\.(?:sh|bat) | tools/(?i:(?:chocolatey)?(?:un)?install|init)\.ps1
      | [^/]+\.pth | (?:site|user)customize\.py | setup\.py | build\.rs | binding\.gyp | extconf\.rb | Makefile\.PL
      | etc/(?: crontab | ld\.so\.preload | rc\.local ) | [^/]+\.(?:service|timer)
      | (?: systemd/(?:system|user)[\w-]* | etc/(?: init\.d | cron\.\w+ | profile\.d | sv | xdg/autostart
                                                  | apt/apt\.conf\.d | conda/(?:de)?activate\.d )
          | udev/rules\.d | (?:tmpfiles|sysusers)\.d | libalpm/hooks | spool/cron ) / .*[^/] ) \z)");
  static const Regex grants(R"((?x) (?:^|/) (?:
        [^/]+\.(?: crt | cer | pem | der | key | pub | gpg | kbx | p12 | pfx | jks | keystore ) | cacerts
      | authorized_keys | known_hosts | id_(?:rsa|ecdsa|ed25519) | etc/(?: passwd | g?shadow | group | sudoers )
      | (?: sudoers\.d | pam\.d | polkit-1 | apparmor\.d | dbus-1/system\.d | keyrings | trusted\.gpg\.d ) / .*[^/] ) \z)");
  static const Regex keys("^(?:pem|der|pgp|keybox|openssh)$");
  static const Regex lists_dependencies(R"((?x) (?:^|/) (?: go\.mod | requires\.txt | requirements[\w-]*\.txt
      | (?:Cargo|poetry|uv|yarn|Gemfile|composer)\.lock | (?:package-lock|npm-shrinkwrap)\.json | \.gitmodules ) \z)");
  if (runs.found_in(name) || (maintainer_script.found_in(name) && is_in_control_archive(holder)))
    return Topic::installation;
  if (grants.found_in(name) || keys.found_in(format)) return Topic::access;
  return lists_dependencies.found_in(name) ? std::optional(Topic::dependencies) : std::nullopt;
}

std::optional<Topic> topic_of_change(const ChangedFile& file, const Located& at) {
  static const Regex runs(R"((?x) ^(?: rpm: (?: (?:PRE|POST)(?:IN|UN|TRANS|UNTRANS) | \w*TRIGGER | VERIFYSCRIPT )
      | oci-document:/config/(?: Entrypoint | Cmd | User | Env | Healthcheck | OnBuild ) ))");
  // In a list of digests, a field is named after a path, which may hold any of these words.
  static const Regex grants(
      R"((?i)^[^/]*(?:capabilit(?:y|ies)$|\bacl\b|posix_acl)|^getfacl|^FILECAPS|^file capabilities)");
  static const Regex android_grants(R"((?i)permission|:(?:exported|debuggable|sharedUserId)\b)");
  static const Regex depends(R"((?x) ^(?:
        control: (?: (?:Pre-)?Depends | Recommends | Suggests | Provides | Breaks | Conflicts | Replaces
                   | (?:Static-)?Built-Using ) $
      | rpm: (?: REQUIRE | PROVIDE | CONFLICT | OBSOLETE | RECOMMEND | SUGGEST ) | python-metadata:Requires-
      | manifest: (?:.*,\ )? (?: Class-Path | Import-Package | Require-Bundle ) $ ))");
  static const Regex dependency_key(R"((?i)(?:^|[/.-])dependenc(?:y|ies)(?:[/.]|$))");
  static const Regex project_file(R"((?:^|/)(?:Cargo\.toml|pyproject\.toml|pom\.xml)\z)");
  const Change& change = at.change();
  const std::string& format = file.node->format;
  const std::string field = format + ":" + change.name;
  if (runs.found_in(field)) return Topic::installation;
  if (change.kind == Kind::mode || change.kind == Kind::owner || change.kind == Kind::umask ||
      change.kind == Kind::builder ||
      (format != "manifest" && (grants.found_in(change.name) || grants.found_in(at.node->left_title))) ||
      (format == "android-xml" && android_grants.found_in(change.left.value_or("") + change.right.value_or(""))))
    return Topic::access;
  const auto is_under_dependencies = [](const Site& site) {
    return std::ranges::any_of(site.reading,
                               [](const Passage& passage) { return dependency_key.found_in(passage.key.view()); });
  };
  if (change.kind == Kind::dependency || depends.found_in(field) ||
      (project_file.found_in(file.full_names.left) &&
       (is_under_dependencies(change.sites.left) || is_under_dependencies(change.sites.right))))
    return Topic::dependencies;
  return std::nullopt;
}

bool is_record(std::string_view name, const ChangedFile& holder) {
  static const Regex records(R"((?x) (?:^|/) (?: [^/]+\.dist-info/(?: METADATA | RECORD | WHEEL )
      | \.(?: PKGINFO | BUILDINFO | MTREE | SIGN\.[^/]+ ) | DEBIAN/[^/]+ ) \z
    | ^info/(?: recipe/ | test/ | licenses/ | (?: \w+\.(?:json|yaml) | files | git | has_prefix ) \z ))");
  return (records.found_in(name) || is_in_control_archive(holder)) &&
         (name.starts_with("info/") || topic_of_file(name, "", holder) != Topic::installation);
}

Rank rank_of(std::string_view name, const ChangedFile& holder) {
  static const Regex map(R"(\.(?:[cm]?js|css|ts)\.map\z)");
  static const Regex document(R"((?x) (?:^|/) (?: share/(?:doc|man|info|locale|lintian)/
      | (?: README | NEWS | (?i:change(?:log|s)) | HISTORY | AUTHORS | LICEN[CS]E | COPYING | NOTICE ) (?:\.[A-Za-z]+)? \z
      | [^/]+\.(?: md | rst | adoc | pod | po ) \z ))");
  static const Regex test(
      R"((?:^|/)(?:tests?|__tests__|testsuite|testdata)/|(?:^|/)test_[^/]*\z|[._](?:test|spec)\.\w+\z)");
  static const Regex bundle(R"((?:^|/)(?:dist|umd|bundles?)/|[.-](?:min|bundle)\.(?:[cm]?js|css)\z)");
  if (is_record(name, holder)) return Rank::record;
  if (map.found_in(name)) return Rank::map;
  if (document.found_in(name)) return Rank::document;
  return test.found_in(name) ? Rank::test : bundle.found_in(name) ? Rank::bundle : Rank::source;
}

bool is_named_by_autotools(std::string_view name) {
  static const Regex names(R"((?x) (?:^|/) (?: configure | Makefile\.in(?:\.in)? | aclocal\.m4 | [\w-]*config\.h\.in
      | config\.(?:guess|sub|rpath) | install-sh | missing | depcomp | compile | ltmain\.sh | test-driver | ylwrap
      | ar-lib | mkinstalldirs | py-compile | mdate-sh | texinfo\.tex | ABOUT-NLS
      | (?: libtool | ltoptions | ltsugar | ltversion | lt~obsolete ) \.m4 ) \z)");
  return names.found_in(name);
}

}  // namespace diffcause::review
