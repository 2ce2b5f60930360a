#include "formats/language/language.h"

#include <algorithm>

#include "io/regex.h"
#include "io/text.h"

namespace diffcause {
namespace {

constexpr Delimiters hash{"#", "\n"};
constexpr Delimiters slashes{"//", "\n"};
constexpr Delimiters dashes{"--", "\n"};
constexpr Delimiters semicolon{";", "\n"};
constexpr Delimiters percent{"%", "\n"};
constexpr Delimiters starred{"/*", "*/"};
constexpr Delimiters quoted{"\"", "\"", true};
constexpr Delimiters single{"'", "'", true};
constexpr Delimiters long_quoted{"\"", "\"", true, true};
constexpr Delimiters long_single{"'", "'", true, true};
constexpr Delimiters raw_quoted{"\"", "\"", false, true};
constexpr Delimiters raw_single{"'", "'", false, true};
constexpr Delimiters triple_quoted{R"(""")", R"(""")", true, true};
constexpr Delimiters triple_single{"'''", "'''", true, true};

constexpr Syntax plain{};
constexpr Syntax c{.comments = {slashes, starred},
                   .strings = {{{"R\"(", ")\"", false, true}, quoted}},
                   .has_characters = true,
                   .has_preprocessor = true};
constexpr Syntax java{.comments = {slashes, starred},
                      .strings = {{triple_quoted, {"@\"", "\"", false, true}, quoted}},
                      .has_characters = true};
constexpr Syntax groovy{.comments = {slashes, starred}, .strings = {triple_quoted, triple_single, quoted, single}};
constexpr Syntax go{
    .comments = {slashes, starred}, .strings = {{{"`", "`", false, true}, quoted}}, .has_characters = true};
constexpr Syntax rust{.comments = {slashes, starred},
                      .strings = {{{"r##\"", "\"##", false, true}, {"r#\"", "\"#", false, true}, long_quoted}},
                      .has_characters = true};
constexpr Syntax javascript{
    .comments = {slashes, starred}, .strings = {{{"`", "`", true, true}, quoted, single}}, .has_patterns = true};
constexpr Syntax css{.comments = {starred}, .strings = {quoted, single}};
constexpr Syntax php{.comments = {slashes, starred, hash}, .strings = {long_quoted, long_single}, .has_heredocs = true};
constexpr Syntax python{.comments = {hash}, .strings = {triple_quoted, triple_single, quoted, single}};
constexpr Syntax perl{.comments = {{hash, {"=begin", "\n=end"}, {"=head", "\n=cut"}, {"=pod", "\n=cut"}}},
                      .strings = {long_quoted, long_single},
                      .has_patterns = true,
                      .has_heredocs = true};
constexpr Syntax hashed{.comments = {hash}, .strings = {triple_quoted, long_quoted, single}};
constexpr Syntax terraform{.comments = {hash, slashes, starred}, .strings = {quoted}, .has_heredocs = true};
constexpr Syntax powershell{.comments = {{{"<#", "#>"}, hash}}, .strings = {raw_quoted, raw_single}};
constexpr Syntax m4{.comments = {{hash, {"dnl ", "\n"}}}, .strings = {quoted}};
constexpr Syntax lua{.comments = {{{"--[[", "]]"}, dashes}}, .strings = {{{"[[", "]]", false, true}, quoted, single}}};
constexpr Syntax haskell{.comments = {{{"{- ", "-}"}, dashes}}, .strings = {quoted}, .has_characters = true};
constexpr Syntax ml{.comments = {{{"(*", "*)"}}}, .strings = {long_quoted}, .has_characters = true};
constexpr Syntax pascal{.comments = {{{"(*", "*)"}, {"{ ", "}"}, slashes}}, .strings = {raw_single}};
constexpr Syntax fortran{.comments = {{{"!", "\n"}}}, .strings = {{{"\"", "\""}, {"'", "'"}}}};
constexpr Syntax sql{.comments = {dashes, starred}, .strings = {raw_single, raw_quoted}, .has_bindings = false};
constexpr Syntax lisp{.comments = {semicolon}, .strings = {long_quoted}};
constexpr Syntax erlang{.comments = {percent}, .strings = {long_quoted}};
constexpr Syntax postscript{.comments = {percent}, .strings = {{{"(", ")", true, true}}}, .has_bindings = false};
constexpr Syntax vim{.comments = {{{"\" ", "\n"}}}, .strings = {quoted, single}};
constexpr Syntax batch{.comments = {{{"REM ", "\n"}, {"rem ", "\n"}, {"::", "\n"}}}};
constexpr Syntax ini{.comments = {{hash, semicolon, slashes, {"!", "\n"}}}};
constexpr Syntax make{.comments = {hash}};
constexpr Syntax toml{.comments = {hash}, .strings = {triple_quoted, triple_single, quoted, single}};
constexpr Syntax yaml{.comments = {hash}, .strings = {quoted, single}, .nests_by_indent = true};

constexpr auto languages = std::to_array<Language>({
    {"text", nullptr, &plain, Use::unknown},
    {"log", nullptr, &plain, Use::record, "log"},
    {"document", lex_document, &plain, Use::prose, "md markdown rst adoc asciidoc pod texi texinfo tex man rd org"},
    {"markup", lex_markup, &plain, Use::executed, "html htm xhtml xml svg plist xsl xsd pom vue jsp"},
    {"table", lex_table, &plain, Use::setting, "csv tsv"},
    {"shell", lex_shell, &plain, Use::executed, "sh bash zsh ksh fish ebuild",
     "preinst postinst prerm postrm pkgbuild apkbuild configure libtool .bashrc .profile",
     "sh bash dash ash zsh ksh mksh fish"},

    {"settings", lex_settings, &ini, Use::executed,
     "conf cfg cnf ini env properties prefs desktop service timer socket mount target path slice network link list "
     "sources repo pc la mf sf cabal rules policy buildinfo pkginfo",
     "wheel metadata pkg-info description .config .npmrc .gitconfig .editorconfig crontab fstab os-release release"},
    {"make", lex_settings, &make, Use::executed, "mk mak make am ninja spec dockerfile",
     "makefile gnumakefile makeconf dockerfile containerfile doxyfile cmakecache.txt requirements.txt constraints.txt "
     ".tool-versions rust-toolchain",
     "make"},
    {"toml", lex_settings, &toml, Use::executed, "toml lock", "pipfile"},
    {"yaml", lex_settings, &yaml, Use::executed, "yaml yml"},

    {"json", lex_program, &javascript, Use::executed, "json jsonl ndjson json5 jsonc map webmanifest ipynb"},
    {"javascript", lex_program, &javascript, Use::executed, "js mjs cjs jsx ts mts cts tsx qml", "",
     "node nodejs deno gjs"},
    {"c", lex_program, &c, Use::executed, "c h cc hh cpp hpp cxx hxx inl ipp tcc cu m mm y l i s rc dts dtsi moc"},
    {"java", lex_program, &java, Use::executed, "java kt kts scala sbt cs swift vala d zig proto v sv"},
    {"groovy", lex_program, &groovy, Use::executed, "groovy gradle dart", "jenkinsfile", "groovy"},
    {"go", lex_program, &go, Use::executed, "go", "go.mod go.sum go.work"},
    {"rust", lex_program, &rust, Use::executed, "rs"},
    {"css", lex_program, &css, Use::executed, "css scss less ld lds"},
    {"php", lex_program, &php, Use::executed, "php", "", "php"},
    {"python", lex_program, &python, Use::executed, "py pyi pyx pyw bzl bazel", "meson.build sconstruct",
     "python pypy"},
    {"perl", lex_program, &perl, Use::executed, "pl pm t rb gemspec rake awk", "gemfile rakefile vagrantfile",
     "perl ruby awk gawk mawk"},
    {"script", lex_program, &hashed, Use::executed, "cmake tcl r jl ex exs nix nim cr gn pro pri pp pth",
     "cmakelists.txt"},
    {"catalogue", lex_program, &hashed, Use::data, "po pot"},
    {"terraform", lex_program, &terraform, Use::executed, "tf tfvars hcl"},
    {"powershell", lex_program, &powershell, Use::executed, "ps1 psm1 psd1", "", "pwsh"},
    {"m4", lex_program, &m4, Use::executed, "m4 ac"},
    {"lua", lex_program, &lua, Use::executed, "lua rockspec", "", "lua luajit"},
    {"haskell", lex_program, &haskell, Use::executed, "hs elm ads adb vhd vhdl", "", "runghc runhaskell"},
    {"ml", lex_program, &ml, Use::executed, "ml mli sml", "", "ocaml"},
    {"pascal", lex_program, &pascal, Use::executed, "pas"},
    {"fortran", lex_program, &fortran, Use::executed, "f90 f95 f03 f08"},
    {"sql", lex_program, &sql, Use::executed, "sql"},
    {"lisp", lex_program, &lisp, Use::executed, "el lisp scm rkt clj cljs edn asm ll", "", "guile sbcl racket"},
    {"erlang", lex_program, &erlang, Use::executed, "erl hrl app sty cls", "", "escript"},
    {"postscript", lex_program, &postscript, Use::data, "ps eps pfa"},
    {"vim", lex_program, &vim, Use::executed, "vim"},
    {"batch", lex_settings, &batch, Use::executed, "bat cmd"},
});

const Language* listing(std::string_view item, std::string_view Language::* list) {
  const auto* found =
      std::ranges::find_if(languages, [&](const Language& language) { return is_one_of(item, language.*list); });
  return found != languages.end() ? found : nullptr;
}

std::string_view without_mark(std::string_view text) { return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0); }

const Language* by_content(std::string_view text) {
  static const Regex interpreter(R"(\A#! *\S*?/(?:env +(?:-\S+ +)*)?\K[A-Za-z]+(?=[\d.]*(?:\s|\z)))");
  struct Sign {
    Regex start;
    std::string_view language;
  };
  static const auto signs = std::to_array<Sign>({
      {Regex(R"(\A#!)"), "script"},
      {Regex(R"(\A<\?php\b)"), "php"},
      {Regex(R"((?i)\A\s*<(?:\?xml|!doctype|html)\b)"), "markup"},
      {Regex(R"(\A%!PS)"), "postscript"},
      {Regex(R"((?m)\A(?:[.'].*\n|\n)*?(?:[.']\\"|\.(?:TH|Dd|Dt) ))"), "document"},
      {Regex(R"((?m)\A(?:#.*\n|\r?\n)*\[(?:Desktop Entry|Unit|Service|Timer|Socket|Mount)\]\r?$)"), "settings"},
  });
  const std::string_view start = without_mark(text).substr(0, 4096);
  if (const Language* language = listing(interpreter.find(start).value_or(""), &Language::interpreters))
    return language;
  const auto* sign = std::ranges::find_if(signs, [start](const Sign& known) { return known.start.found_in(start); });
  return sign != signs.end() ? &language_named(sign->language) : nullptr;
}

const Language* by_name(std::string_view path) {
  // A template or a copy is in the language of what it stands for.
  static const Regex copy(R"((?:\.(?:in|orig|dist|example|sample|template|tmpl|j2|erb|bak|old|new))+\z)");
  const std::string whole = lower_case(base_name(path));
  const std::string_view name = std::string_view(whole).substr(0, whole.size() - copy.find(whole).value_or("").size());
  if (const Language* language = listing(name, &Language::names)) return language;
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? nullptr : listing(name.substr(dot + 1), &Language::extensions);
}

const Language& by_place(std::string_view path) {
  static const Regex settings(R"((?:^|/)(?:etc|[\w.-]+\.d|\.config)/)");
  static const Regex log(R"((?i)(?:^|/)var/log/|[._-]log\.(?:txt|\d+)$)");
  static const Regex document(
      R"((?i)(?:^|/)(?:README|NEWS|HELP|USAGE|INSTALL|CHANGE(?:S|LOG)|HISTORY|COPYING|COPYRIGHT|NOTICE|AUTHORS|THANKS|CONTRIBUTORS)(?:\.Debian)?(?:\.txt)?$)"
      R"(|(?:^|/)(?:docs?|help|man)/(?!.*\bexamples?/)(?:.*/)?[^/.]+(?:\.txt)?$)");
  return language_named(settings.found_in(path)   ? "settings"
                        : log.found_in(path)      ? "log"
                        : document.found_in(path) ? "document"
                                                  : "text");
}

}  // namespace

std::string inner_path(const File& file) {
  if (file.ancestors.empty()) return std::string(base_name(file.name));
  std::string path;
  for (const Ancestor& ancestor : std::span(file.ancestors).subspan(1)) path.append(ancestor.name) += '/';
  return path + file.name;
}

const Language& language_named(std::string_view id) { return *std::ranges::find(languages, id, &Language::id); }

const Language& language_of(std::string_view path, std::string_view text) {
  const Language* language = by_content(text);
  if (language == nullptr) language = by_name(path);
  return language != nullptr ? *language : by_place(path);
}

decltype(View::read) read_as(const Language& language) {
  return [&language](std::string_view whole, std::span<const Range> ranges) {
    Readings readings(whole, ranges);
    if (language.lex != nullptr) language.lex(without_mark(whole), *language.syntax, readings);
    return readings.finish(language.rest);
  };
}

Reading read_whole(const Language& language, std::string_view text) {
  return read_as(language)(text, std::array{Range{0, text.size()}}).front();
}

}  // namespace diffcause
