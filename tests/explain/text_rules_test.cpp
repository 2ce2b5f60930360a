// One changed line at a time: what each rule claims, and what it must leave.

#include <fmt/core.h>

#include "explain/explanation.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

struct Case {
  std::string_view left;
  std::string_view right;
  std::string_view causes;
  std::string_view file = "generated.dat";
};

void expect_causes(std::initializer_list<Case> cases) {
  for (const Case& line : cases) {
    const Difference file{.left_title = std::string(line.file),
                          .diff = fmt::format("@@ -1 +1 @@\n-{}\n+{}\n", line.left, line.right),
                          .role = Difference::Role::file,
                          .format = "text"};
    std::string causes;
    for (const CauseReport& cause : explain(file).causes)
      causes += fmt::format("{}{}", causes.empty() ? "" : " ", name_of(cause.cause));
    EXPECT_EQ(causes, line.causes) << line.left << "\n" << line.right;
  }
}

TEST(TextRules, TimesInTheUsualSpellings) {
  for (const auto& [left, right] : std::initializer_list<std::pair<const char*, const char*>>{
           {"2023-11-14", "2024-01-09"},
           {"2023-11-14T22:13:20Z", "2024-01-09T03:04:05Z"},
           {"2023-11-14 22:13:20.123456+01:00", "2024-01-09 03:04:05.9-08:00"},
           {"2023\\-11\\-14", "2024\\-01\\-09"},
           {"2023/11/14 22:13", "2024/01/09 03:04"},
           {"Tue, 14 Nov 2023 22:13:20 +0000", "Tue, 09 Jan 2024 03:04:05 -1200"},
           {"Tue Nov 14 22:13:20 UTC 2023", "Thu Jan  4 03:04:05 CET 2024"},
           {"Tue Nov 14 10:13:20 PM UTC 2023", "Thu Jan  4 03:04:05 AM UTC 2024"},
           {"Tue 14 Nov 2023 10:13:20 PM UTC", "Thu 04 Jan 2024 03:04:05 AM UTC"},
           {"Nov 14 2023 at 22:13:20", "Jan  4 2024 at 03:04:05"},
           {"22:13:20 Nov 14 2023", "03:04:05 Jan  4 2024"},
           {"November 2023", "May 2024"},
           {"November 14th, 2023", "March 1st, 2024"},
           {"14-Nov-23", "09-Jan-24"},
           {"11/14/23", "01/09/24"},
           {"14.11.2023", "09.01.2024"},
           {"14. November 2023", "3. März 2024"},
           {"mardi 14 novembre 2023", "jeudi 1 août 2024"},
           {"14 de noviembre de 2023", "9 de enero de 2024"},
           {"14 ноября 2023", "9 января 2024"},
           {"2023年11月14日", "2024年1月9日"},
           {"D:20231114221320Z", "D:20240109030405Z"},
           {"20231114-221320", "20240109-030405"},
       }) {
    expect_causes({{fmt::format("# made ({}) here", left), fmt::format("# made ({}) here", right), "timestamp"}});
  }
}

TEST(TextRules, ABareNumberIsATimeOnlyIfSomethingSaysSo) {
  expect_causes({
      {"BUILD_TIMESTAMP = 1700000000", "BUILD_TIMESTAMP = 1734567890", "timestamp"},
      {"builtAt: 1700000000123,", "builtAt: 1734567890456,", "timestamp"},
      {"BUILD_DATE=20231114", "BUILD_DATE=20240109", "timestamp"},
      {"Copyright (C) 2001-2023 Someone", "Copyright (C) 2001-2024 Someone", "timestamp"},
      {"MAX_SIZE = 1073741824", "MAX_SIZE = 2047483647", "content"},
      {"Version: 0.0~git20231114", "Version: 0.0~git20240109", "content"},
      {"port = 2023", "port = 2024", "content"},
      {"mac = 00:11:22:33:44:55", "mac = 00:11:23:33:44:55", "content"},
      {"runtime_limit = 1700000000", "runtime_limit = 1734567890", "content"},
  });
}

TEST(TextRules, ADeadlineIsContent) {
  expect_causes({
      {"expires = 2025-01-01", "expires = 2045-01-01", "content"},
      {"timeout = 00:30:00", "timeout = 23:00:00", "content"},
      {"if today > '2025-01-01':", "if today > '2030-01-01':", "content"},
  });
}

TEST(TextRules, WhatIsFetchedOrDependedOnIsContentWhateverItsShape) {
  expect_causes({
      {"curl https://x.example/2024/01/05/i.sh", "curl https://x.example/2021/03/07/i.sh", "content"},
      {"https://x.example/0f8fad5b-d9cb-469f-a165-70867728950e",
       "https://x.example/7c9e6679-7425-40de-944b-e07fc1f90ae7", "content"},
      {"Depends: foo (= 1.0-20240101120000)", "Depends: foo (= 1.0-20190101120000)", "content"},
      {"x v0.0.0-20230311120000-abcdef", "x v0.0.0-20190311120000-abcdef", "content", "go.mod"},
      {"destination: /opt/rel-2024-01-01/bin", "destination: /opt/rel-2019-05-05/bin", "content"},
      {R"("@angular/compiler": "^17.0.0")", R"("@angular/compiler": "^9.1.0")", "content"},
      {"UUID=0f8fad5b-d9cb-469f-a165-70867728950e / ext4", "UUID=7c9e6679-7425-40de-944b-e07fc1f90ae7 / ext4",
       "content"},
      {"API_VERSION = '2023-10-16'", "API_VERSION = '2020-08-27'", "content"},
      {"see https://x.example, built 2023-11-14", "see https://x.example, built 2024-01-09", "timestamp"},
  });
}

TEST(TextRules, LookalikesOfNoiseAreContent) {
  expect_causes({
      {"return min(len(c), 2048)", "return min(len(c), 2000)", "content"},
      {"LIMIT = 2048 # Copyright X", "LIMIT = 2000 # Copyright X", "content"},
      {"MAX_BUILD_BYTES = 1073741824", "MAX_BUILD_BYTES = 2000000000", "content"},
      {"if t>=date('2030-01-01'): wipe()", "if t>=date('2020-01-01'): wipe()", "content"},
      {"WorkingDirectory=/home/app", "WorkingDirectory=/tmp/evil", "content"},
      {"RUNPATH [/home/u/build/lib]", "RUNPATH [/tmp/build/lib]", "content"},
      {"CFLAGS = -fstack-protector-strong", "CFLAGS = -fno-stack-protector", "content"},
      {"wait = 1.500 seconds", "wait = 1500 seconds", "content"},
      {"/templates/aB3xYz9/a", "/templates/Qw8rTu1/a", "content"},
  });
}

TEST(TextRules, ItemsInAnotherOrder) {
  expect_causes({
      {"NAMES = {'aa', 'bb', 'cc'}", "NAMES = {'cc', 'aa', 'bb'}", "content-order", "names.py"},
      {"NAMES = ['aa', 'bb', 'cc']", "NAMES = ['cc', 'aa', 'bx']", "content", "names.py"},
  });
}

TEST(TextRules, FindingOneCauseDoesNotEndTheSearch) {
  expect_causes({
      {"stamp 2023-11-14 limit 10", "stamp 2024-01-09 limit 99", "content timestamp"},
      {"limit 10 stamp 2023-11-14", "limit 99 stamp 2024-01-09", "content timestamp"},
      {"stamp 2023-11-14", "stamp 2024-01-09; rm -rf /", "content timestamp"},
      {"Built by alice@aspen on 2023-11-14", "Built by bob@juniper-07 on 2024-01-09", "timestamp build-host"},
  });
}

TEST(TextRules, Hosts) {
  expect_causes({
      {"Linux aspen 6.1.0-18-amd64 #1 SMP Debian 6.1.76-1 (2024-02-01) x86_64",
       "Linux oak 5.10.0-9-amd64 #2 SMP Debian 5.10.70-1 (2021-09-30) x86_64", "build-host"},
      {"platform: Linux-6.1.0-18-amd64", "platform: Linux-6.12.9-generic", "build-host"},
      {"os.version=6.1.0-18-amd64", "os.version=6.12.9-generic", "build-host"},
      {"BUILD_HOST = \"aspen\"", "BUILD_HOST = \"oak.example.org\"", "build-host"},
      {"#define COMPILED_BY \"alice\"", "#define COMPILED_BY \"bob\"", "build-host"},
      {"compiled by alice on aspen", "compiled by bob on oak", "build-host"},
      {"build_host = ci.example.org", "build_host = ci.example.net", "content", "etc/deploy/hosts"},
      {"# built by alice on aspen", "# built by bob on oak", "build-host", "tool.conf"},
      {"Last-Translator: <alice@aspen>", "Last-Translator: <bob@oak.localdomain>", "build-host"},
      {"Last-Translator: <alice@example.org>", "Last-Translator: <bob@example.org>", "content"},
      {"host = updates.example.org", "host = updates.example.net", "content"},
      {"user = nobody", "user = root", "content"},
      {"Depends: linux-image-6.1.0-18-amd64", "Depends: linux-image-6.1.0-20-amd64", "content"},
      {"built with tls on default", "built with tls on request", "content"},
  });
}

TEST(TextRules, RandomNames) {
  expect_causes({
      {"id 0f8fad5b-d9cb-469f-a165-70867728950e", "id 7c9e6679-7425-40de-944b-e07fc1f90ae7", "randomness"},
      {"# from /tmp/tmp.Xq3kL9aZb2/out", "# from /tmp/tmp.c8RtY1mNop/out", "randomness"},
      {"# 1 \"ccA8bQ2x.s\"", "# 1 \"cc9ZtPl0.s\"", "randomness"},
      {"default=<object object at 0x7f3a5c0>", "default=<object object at 0x7fe9110>", "randomness"},
      {"HASH_SEED = 2851947306", "HASH_SEED = 417560932", "randomness"},
      {"HASH_SEED = 2851947306", "HASH_SEED = 417560932", "content", "tool.conf"},
      {"HASH_SEED = 2851947306", "HASH_SEED = 2851947307", "content"},
      {"HASH_SEED = 0x9747b28c", "HASH_SEED = 0x51d2a7e3", "content"},
      {"seed = 58213", "seed = 1000", "content"},
      {"password = x7Kq9Lm2", "password = Zp4Rt8Nw", "content"},
      {"key x7Kq9Lm2", "key Zp4Rt8Nw", "content"},
      {"#include \"secure.h\"", "#include \"broken.h\"", "content"},
      {"exec /tmp/helper", "exec /tmp/Xq3kL9", "content"},
      {"token: 0f8fad5b-d9cb-469f-a165-70867728950e", "token: 7c9e6679-7425-40de-944b-e07fc1f90ae7", "content"},
  });
}

TEST(TextRules, PathsNeedEvidence) {
  expect_causes({
      {"#line 3 \"/home/a/pkg/parse.y\"", "#line 3 \"/srv/build/pkg-1/parse.y\"", "build-path"},
      {"abs_top_builddir = /home/alice/x", "abs_top_builddir = /build/x-1.0/2nd", "build-path"},
      {"CFLAGS=-ffile-prefix-map=/build/a=.", "CFLAGS=-ffile-prefix-map=/build/bb=.", "build-path"},
      {"#line 3 \"/srv/one/parse.y\"", "#line 3 \"/opt/ci/two/parse.y\"", "build-path"},
      {"# Generated from /home/a/x.in", "# Generated from /mnt/b/x.in", "build-path"},
      {"# Generated from /tmp/tmp.Xq3kL9aZb2", "# Generated from /tmp/tmp.c8RtY1mNop", "randomness"},
      {"/srv/a/x /srv/a/y /srv/a/z", "/opt/b/x /opt/b/y /opt/b/z", "content", "README"},
      {"PATH=/usr/bin", "PATH=/tmp", "content"},
      {". /home/app/env.sh", ". /tmp/env.sh", "content"},
      {"exec /build/a/run", "exec /build/b/run", "content"},
  });
}

TEST(TextRules, ToolsAndTheirOptions) {
  expect_causes({
      {"<!-- Generated by Doxygen 1.9.4 -->", "<!-- Generated by Doxygen 1.9.8 -->", "toolchain"},
      {"/* A Bison parser, made by GNU Bison 3.8.2.  */", "/* A Bison parser, made by GNU Bison 3.7.  */", "toolchain"},
      {"compiled with -O2 -g", "compiled with -O3 -march=native -g", "build-flags"},
      {"CFLAGS = -O2", "CFLAGS = -O2 -fplugin=evil.so", "content"},
      {"version = 1.2.3", "version = 1.2.4", "content"},
  });
}

TEST(TextRules, Locales) {
  expect_causes({
      {"size: 1,234.5 KiB", "size: 1.234,5 KiB", "locale"},
      {"14 November 2023", "14 novembre 2023", "locale"},
      {"Tue Nov 14 22:13:20 UTC 2023", "mar. 14 nov. 2023 22:13:20 UTC", "locale"},
      {"see 'x'", "see ‘x’", "locale", "README"},
      {"Show the list of files, and exit with 0.", "Die Liste der Dateien anzeigen und mit 0 beenden.", "locale",
       "tool.1"},
      {"Show the list of files, and exit with 0.", "Die Liste der Dateien anzeigen und mit 1 beenden.", "content",
       "tool.1"},
      {"Remove the files of /var/cache/x, and exit.", "Die Dateien von /usr/lib/x entfernen und beenden.", "content",
       "tool.1"},
      {"Run `make` for the list of files.", "Mit `sudo x` die Liste der Dateien anzeigen.", "content", "README"},
      {"echo the list of files and exit", "echo die Liste der Dateien und exit", "content", "tool.sh"},
      {"factor = 1.000", "factor = 1000", "content"},
      {"size: 1.5 KiB", "size: 15 KiB", "content"},
  });
}

}  // namespace
}  // namespace diffcause
