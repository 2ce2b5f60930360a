// Stored reports, as the real diffoscope writes them.

#include <fmt/core.h>

#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Stored : public Sandbox {
 protected:
  /// Two archives of a program and a note, built in two places at two times.
  void build(std::string_view right_change = ":") {
    sh(fmt::format(R"(for s in a b; do mkdir -p $s/out; cd $s
          printf '#include <stdio.h>\nint main(void) {{ return puts(__FILE__) + 1; }}\n' >main.c; printf 'one\n\ntwo\n' >out/note
          [[ $s == a ]] || {{ {}; }}
          gcc -O1 -s "$PWD/main.c" -o out/p; [[ $s == b ]] || touch -d @5 out/*; tar -C out -cf ../$s.tar note p; cd ..; done
        diffoscope --text peer.txt --json peer.json a.tar b.tar || true)",
                   right_change));
  }
};

TEST_F(Stored, TextReadAndWrittenAgainIsUnchangedHoweverItWasSaved) {
  build("echo three >>out/note");
  sh(R"(sed 's/$/\r/' peer.txt >dos; xz -k peer.txt; zstd -q peer.txt; gzip <peer.json >json.gz; iconv -f utf-8 -t utf-16 dos >wide
        { echo 'a warning'; cat peer.txt; } >logged; diffcause --load-existing-diff peer.txt --text-color always --text coloured || true)");
  for (const char* saved : {"peer.txt", "peer.json", "dos", "peer.txt.xz", "peer.txt.zst", "json.gz", "wide", "logged",
                            "coloured", "- <peer.txt"}) {
    EXPECT_EQ(report(fmt::format("--load-existing-diff {}", saved)), read("peer.txt")) << saved;
  }
}

TEST_F(Stored, OurOwnReportsLoadToo) {
  build("echo three >>out/note");
  sh("diffcause a b >both || true; diffcause --json ours.json a b || true; diffcause a/out/note b/out/note >plain || "
     "true");
  EXPECT_EQ(report("--load-existing-diff both"), report("a b"));
  EXPECT_EQ(report("--load-existing-diff plain"), report("a/out/note b/out/note"));
  EXPECT_EQ(run("diffcause --load-existing-diff ours.json --json -").out, read("ours.json"));
}

TEST_F(Stored, NoiseIsNamedButTheVerdictStaysIncompleteWhereverItIsCut) {
  build();
  EXPECT_EQ(verdict("--load-existing-diff peer.txt"), "incomplete: archive-mtime build-path");
  EXPECT_EQ(verdict("--load-existing-diff peer.json"), "incomplete: archive-mtime build-path");
  for (const char* name : {"peer.txt", "peer.json"}) {
    const std::string whole = read(name);
    for (std::size_t size = 80; size < whole.size(); size += 53) {
      write("cut", whole.substr(0, size));
      EXPECT_THAT(verdict("--load-existing-diff cut"), StartsWith("incomplete")) << name << " cut at " << size;
    }
  }
}

TEST_F(Stored, ARealChangeInTheTextIsOne) {
  build("sed -i 's/+ 1/+ 2/' main.c");
  EXPECT_EQ(verdict("--load-existing-diff peer.txt"), "real-change: archive-mtime build-path code");
  build("chmod u+s out/note; echo three >>out/note");
  EXPECT_EQ(verdict("--load-existing-diff peer.txt"), "real-change: archive-mtime build-path content permissions");
}

TEST_F(Stored, WhatIsNoReportIsTrouble) {
  for (const char* content : {"hello\n", "{\"a\": 1}", ""}) {
    write("other", content);
    const Outcome outcome = run("diffcause --load-existing-diff other");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("other: this "));
  }
}

}  // namespace
}  // namespace diffcause
