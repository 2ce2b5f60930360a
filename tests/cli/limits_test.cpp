// What happens when a comparison meets a limit, a signal or a failing disk.

#include <fmt/format.h>

#include "io/machine.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Stops : public Sandbox {
 protected:
  /// Archives of 300 files that differ by a date. With `real`, the first has a real change too.
  void make_archives(bool real) {
    sh(fmt::format(
        R"(for s in a:2023-11-14 b:2024-01-09; do d=${{s%:*}}; mkdir -p $d; for i in $(seq 100 399); do echo "made ${{s#*:}}" >$d/$i; done
                      {} && echo $d >>$d/100; tar --sort=name --mtime=@0 -C $d -cf $d.tar .; done)",
        real));
  }

  /// Compressed files of 40 MiB that differ by a date at their end. That is too much to keep in memory.
  void make_large_files() {
    sh(R"(for s in a:2023-11-14 b:2024-01-09; do { printf '\0'; yes | head -c 40M; echo "built on ${s#*:}"; } | zstd -1 >${s%:*}.zst; done)");
  }
};

TEST_F(Stops, ALimitOnTheWholeGivesThePartialReport) {
  for (const bool real : {false, true}) {
    make_archives(real);
    for (const std::string limit : {"--max-members 100", "--max-diff-size 2K"}) {
      const std::string arguments = limit + " --jobs 1 a.tar b.tar";
      EXPECT_THAT(report(arguments), AllOf(HasSubstr(limit.substr(0, limit.find(' ')) + " raises it."),
                                           HasSubstr("./101\n"), Not(HasSubstr("./399\n│ @@"))));
      EXPECT_EQ(verdict(arguments), real ? "real-change: content timestamp" : "incomplete: timestamp") << limit;
    }
  }
  EXPECT_THAT(report("--max-members 0 --max-diff-size 0 a.tar b.tar"), Not(HasSubstr("raises it")));
}

TEST_F(Stops, DamageBeyondALimitIsNotMetByReadingAhead) {
  sh(R"(mkdir a b; for i in $(seq 10 70); do echo $i | tee a/$i >b/$i; done
        seq 3000000 >a/12a; tar --sort=name --mtime=@0 -C a -cz . >a.tar.gz; tar --sort=name --mtime=@0 -C b -cf b.tar .
        printf X | dd of=b.tar bs=1 seek=$((512 + 50 * 1024)) conv=notrunc status=none; gzip b.tar)");
  const std::string alone = run("diffcause --jobs 1 --max-members 14 a.tar.gz b.tar.gz").out;
  EXPECT_THAT(alone, AllOf(HasSubstr("--max-members"), Not(HasSubstr("Damaged"))));
  EXPECT_EQ(run("diffcause --jobs 4 --max-members 14 a.tar.gz b.tar.gz").out, alone);
}

TEST_F(Stops, TheDigestOfWhatWasLeftUnreadIsNoChange) {
  make_archives(false);
  sh(R"(for s in a b; do mkdir $s/DEBIAN; (cd $s; md5sum ??? >DEBIAN/md5sums)
          printf 'Package: p\nVersion: 1\nArchitecture: all\nMaintainer: M <m@example.org>\nDescription: d\n' >$s/DEBIAN/control
          SOURCE_DATE_EPOCH=1 dpkg-deb -Zgzip -b $s $s.deb; done)");
  for (const char* limit : {"--max-members 100", "--max-expansion 200K", "--max-container-depth 3"})
    EXPECT_THAT(verdict(fmt::format("--jobs 1 {} a.deb b.deb", limit)), StartsWith("incomplete")) << limit;
}

TEST_F(Stops, TemporarySpaceCountsWhileItIsInUse) {
  make_large_files();
  EXPECT_THAT(report("--max-temporary-space 1M a.zst b.zst"), HasSubstr("--max-temporary-space raises it."));
  EXPECT_EQ(verdict("--max-temporary-space 1M a.zst b.zst"), "incomplete:");
  sh("for s in a b; do tar --mtime=@0 --transform s/$s/1/ -cf $s.tar $s.zst; tar --mtime=@0 --transform s/$s/2/ -rf "
     "$s.tar $s.zst; done");
  EXPECT_EQ(verdict("--jobs 1 --max-temporary-space 100M a.tar b.tar"), "noise-only: timestamp");
}

TEST_F(Stops, MemoryPastTheLimitIsNamed) {
  // The input has no end, so only a limit can stop it.
  const Outcome outcome = run("diffcause --max-memory 1M --explain <(yes a) <(yes b)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(StartsWith("Incomplete"), HasSubstr("--max-memory raises it.")));
}

TEST_F(Stops, ATimeOutStillWritesEveryOutput) {
  const Outcome outcome =
      run("diffcause --timeout 1 --text 1 --html 2 --json 3 --markdown 4 --restructured-text 5 --explain-json 6 "
          "--html-dir 7 "
          "<(while yes a | head -c 1M; do sleep .01; done) <(yes b | head -c 9)");
  EXPECT_EQ(outcome.status, 1);
  for (const char* output : {"1", "2", "3", "4", "5", "6", "7/index.html"})
    EXPECT_THAT(read(output), HasSubstr("Timeout exceeded")) << output;
}

TEST_F(Stops, ATimeOutEndsASilentPipeAndADifftool) {
  sh("echo 1 >a; echo 2 >b; mkfifo pipe");
  EXPECT_THAT(report("--timeout 1 a pipe"), HasSubstr("Timeout exceeded"));
  EXPECT_EQ(run("diffcause --timeout 1 --difftool 'sleep 600; :' a b </dev/null | cat >out").err, "");
  EXPECT_THAT(read("out"), HasSubstr("--- a"));
}

TEST_F(Stops, AFolderTooDeepIsNamed) {
  sh("for s in a b; do leaf=$s$(printf '/d%.0s' $(seq 1500)); mkdir -p $leaf; echo $s >$leaf/f; done");
  EXPECT_THAT(run("diffcause --explain --html page.html a b; rm -r a b").out, HasSubstr("it lies 256 folders deep"));
}

TEST_F(Stops, TheLimitsOfAContainerAreThoseOfItsTightestGroup) {
  write("two/proc/self/cgroup", "0::/outer/inner\n");
  write("two/sys/fs/cgroup/outer/memory.max", "1000\n");
  write("two/sys/fs/cgroup/outer/inner/memory.max", "max\n");
  write("two/sys/fs/cgroup/outer/inner/cpu.max", "150000 100000\n");
  EXPECT_EQ(group_memory(path("two")), 1000);
  EXPECT_EQ(group_processors(path("two")), 2);
  write("one/proc/self/cgroup", "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
  write("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "2000\n");
  write("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  write("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(group_memory(path("one")), 2000);
  EXPECT_EQ(group_processors(path("one")), std::nullopt);
}

TEST_F(Stops, WhatIsNotRenderedWithoutAReportChangesNoExplanation) {
  sh(R"(for s in 1 2; do
          mkdir $s; seq 50 | sed "s/^[24]0$/line $s/" >$s/text; head -c 9000 /dev/zero | tr '\0' "\\00$s" >$s/data
          echo "const char *f(void) { return \"/build/first-$s/p-1.0/p.c\"; }" | cc -O1 -shared -fPIC -xc - -o $s/p.so
          tar -C $s --sort=name --mtime=@170000000$s --owner=zoë:100$s -czf $s.tgz .
        done)");
  const std::string alone = run("diffcause --explain-json - 1.tgz 2.tgz").out;
  EXPECT_THAT(alone, AllOf(HasSubstr("archive-mtime"), HasSubstr("p.so"), HasSubstr("line 2")));
  EXPECT_EQ(run("diffcause --explain-json - --text report 1.tgz 2.tgz").out, alone);
  EXPECT_THAT(run("cat report").out, HasSubstr("   0 zoë       (1002) "));
}

TEST_F(Stops, FunctionsPastTheLimitAreListedAndStillCount) {
  sh(R"(for s in 1 2; do for i in 1 2 3; do echo "int f$i(int x) { return x * 1$i$s; }"; done | cc -O1 -shared -xc - -o $s.so; done)");
  EXPECT_THAT(
      report("--max-functions 1 1.so 2.so"),
      AllOf(HasSubstr("$0x70"), HasSubstr("+f3: "), HasSubstr("past --max-functions 1"), Not(HasSubstr("$0x84"))));
  EXPECT_EQ(run("diffcause --max-functions 1 --explain-json - 1.so 2.so | jq '.functions | length'").out, "3\n");
}

TEST_F(Stops, TheDataOfAProgramPastTheLimitIsCountedAndStillCounts) {
  sh(R"(for s in 1 2; do
          head -c $((1200000 + 64 * s)) /dev/urandom >blob
          { for i in 1 2; do echo "int f$i(int x) { return x * 1$i$s; }"; done
            echo 'asm(".pushsection .rodata; .incbin \"blob\"; .popsection");'; } | cc -O1 -shared -xc - -o $s.so
        done)");
  const std::string abridged = report("--max-functions 1 1.so 2.so");
  EXPECT_THAT(abridged, HasSubstr("Further bytes differ: 1200064 on the left and 1200128 on the right."));
  EXPECT_LT(abridged.size(), 20'000);
  EXPECT_THAT(report("--max-functions 0 1.so 2.so"), AllOf(HasSubstr("-  0x00002010 "), Not(HasSubstr("Further"))));
  EXPECT_EQ(verdict("--max-functions 1 1.so 2.so"), verdict("--max-functions 0 1.so 2.so"));
}

TEST_F(Stops, CopiesOfAProgramGetTheSameReportAndANearCopyItsOwn) {
  sh(R"(build() { echo "char room[1 << 20] = {1}; int f(int x) { return x * $1; }" | cc -O1 -shared -xc - -o $2; }
        mkdir a b; build 111 a/one; build 112 b/one; build 113 b/three
        cp a/one a/two; cp b/one b/two; cp a/one a/three)");
  const std::string functions = R"( | grep -E '(── |\+\+\+ )(b/|f$)|\+.imul' | grep -oE 'b/\w+|0x\w+' | xargs)";
  for (const std::string jobs : {"1", "2"}) {
    EXPECT_EQ(run("diffcause --text - --exclude-directory-metadata yes --jobs " + jobs + " a b" + functions).out,
              "b/one 0x70 b/three 0x71 b/two 0x70\n");
  }
}

TEST_F(Stops, ManyChangedNumbersAreOneChangeAndADateAmongThemIsStillFound) {
  for (const char side : {'1', '2'}) {
    std::string bytes;
    for (int i = 0; i < 1000; ++i) bytes += std::string(31, '\0') + static_cast<char>(side - '0');
    write(std::string(1, side), bytes + '\0' + "built on 2024-03-0" + side + " 10:00:00" + '\0');
  }
  EXPECT_EQ(verdict("1 2"), "real-change: content timestamp");
}

TEST_F(Stops, OnlyTheChangedFunctionsOfALargeProgramAreDecoded) {
  write("big.s",
        ".text\n.globl _start\n_start:\n.rept 70000\n.balign 16, 0xcc\n.rept 12\nmovl $7, "
        "%eax\n.endr\nret\nint3\nint3\n.endr\n");
  sh("cc -nostdlib -static -s big.s -o a");
  std::string bytes = read("a");
  for (const std::size_t from : {bytes.size() / 3, bytes.size() / 2}) bytes.at(bytes.find("\xb8\x07", from) + 1) = 9;
  write("b", bytes);
  EXPECT_EQ(run("diffcause --explain-json - a b | jq '.functions | length'").out, "2\n");
  const std::string text = report("a b");
  EXPECT_THAT(text, HasSubstr("+\tmovl $0x9, %eax"));
  EXPECT_LT(text.size(), 3000);
  expect_no_byte_hides("a", "b", 10);
  // The code is searched in parts of 4 MiB.
  const std::size_t second_part = bytes.find("\xb8\x07") + (4 << 20);
  for (const std::size_t at : {second_part - 1, second_part}) {
    std::string edited = bytes;
    edited.at(at) ^= 1;
    write("c", edited);
    EXPECT_EQ(run("diffcause --explain-json - a c | jq '.functions | length'").out, "3\n") << at;
  }
}

TEST_F(Stops, ALargeReportIsTheSameOnDiskAndInMemory) {
  sh("mkdir a b; for i in $(seq 40); do seq -f \"%0400g $i\" 400 >a/$i; sed s/^0/x/ a/$i >b/$i; done");
  const std::string command = "diffcause --exclude-directory-metadata=yes --text - --json - --explain a b";
  const Outcome on_disk = run(command);
  EXPECT_EQ(on_disk.status, 1);
  EXPECT_GT(on_disk.out.size(), 20'000'000);
  EXPECT_TRUE(run("TMPDIR=/nonexistent " + command).out == on_disk.out);
  EXPECT_TRUE(run("(ulimit -f 1000; " + command + ") | cat").out == on_disk.out);
}

TEST_F(Stops, AMissingPlugInIsNamedAndLeavesNoNoise) {
  sh(R"sh(cp "$(dirname "$(which diffcause)")/installed/diffcause" alone; echo %PDF-1.4 a >a; echo %PDF-1.4 b >b)sh");
  const Outcome outcome = run("./alone a b");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("A part of diffcause cannot be loaded: diffcause-pdf.so"), Not(HasSubstr("Noise only"))));
}

TEST_F(Stops, AFullDiskIsTrouble) {
  make_large_files();
  const Outcome temporary = run("ulimit -f 1000; diffcause a.zst b.zst");
  EXPECT_EQ(temporary.status, 2);
  EXPECT_EQ(temporary.err, "diffcause: temporary file: File too large\n");
  make_archives(true);
  for (const char* output : {"--text", "--html", "--json", "--explain-json", "--markdown"}) {
    const Outcome outcome = run(fmt::format("diffcause {} /dev/full a.tar b.tar", output));
    EXPECT_EQ(outcome.status, 2) << output;
    EXPECT_EQ(outcome.err, "diffcause: /dev/full: No space left on device\n");
  }
}

TEST_F(Stops, AClosedPipeIsSilent) {
  const Outcome outcome = run("seq 100000 >a; seq -f x%g 100000 >b; diffcause a b | head -1");
  EXPECT_EQ(outcome.out, "--- a\n");
  EXPECT_EQ(outcome.err, "");
}

/// Starts a comparison that waits for more from descriptor 3, with `a` mapped and a temporary file open.
constexpr std::string_view start_and_wait = R"(set -m; mkdir tmp; mkfifo pipe; yes | head -c 40M >a
  TMPDIR=$PWD/tmp diffcause a pipe & exec 3>pipe; cat a >&3; ls -l /proc/$!/fd | grep -q "$PWD/tmp"; set +e
)";

TEST_F(Stops, ASignalLeavesNothingBehind) {
  for (const char* signal : {"INT", "TERM"}) {
    EXPECT_EQ(sh(fmt::format("{}kill -{} $!; wait $!; echo $?; ls -A tmp; rm -r tmp pipe", start_and_wait, signal)),
              "2\n");
  }
}

TEST_F(Stops, AnInputThatShrinksIsNamed) {
  const Outcome outcome = run(fmt::format("{}: >a; exec 3>&-; wait $!", start_and_wait));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("/work/a: it shrank or failed while it was being read\n"));
}

}  // namespace
}  // namespace diffcause
