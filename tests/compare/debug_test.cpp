#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view source = R"(struct point { int x; MEMBER; };
static __attribute__((noinline)) int NAME(struct point *p) {
  return p->x + STEP;
}
int main(int count, char **words) { return NAME((struct point *)words[count]); }
)";

/// `build FOLDER COMMAND...` compiles there, and `package FOLDER PROGRAM...` splits programs into two packages.
constexpr std::string_view tools = R"sh(
build() { (mkdir -p $1; cp m.c $1; cd $1; shift; "$1" -w '-DMEMBER=int y' -DNAME=step -DSTEP=1 "${@:2}" m.c); }
package() (
  cd $1; shift; mkdir -p out p/usr/bin p-dbgsym/usr/lib/debug/.build-id
  for program; do
    id=$(readelf -n $program | sed -n 's/.*Build ID: //p'); folder=p-dbgsym/usr/lib/debug/.build-id/${id:0:2}
    mkdir -p $folder; objcopy --only-keep-debug --compress-debug-sections $program $folder/${id:2}.debug
    objcopy --strip-all $program p/usr/bin/$program
  done
  for name in p p-dbgsym; do
    mkdir -p $name/DEBIAN; (cd $name; find usr -type f | sort | xargs md5sum > DEBIAN/md5sums)
    printf 'Package: %s\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n' $name > $name/DEBIAN/control
    SOURCE_DATE_EPOCH=1 dpkg-deb -Zgzip -b $name out/${name}_1_all.deb > /dev/null
  done
)
)sh";

class Debug : public Sandbox {
 protected:
  void make(std::string_view script) {
    write("m.c", source);
    sh(std::string(tools).append(script));
  }

  /// The build IDs are such that the two debug files change places.
  void make_packages() {
    make(
        R"(build a gcc -g -o one -Wl,--build-id=0x11aa0001; build a gcc -g -o two -DNAME=other -Wl,--build-id=0x22aa0002
            build b gcc -g -o one -DSTEP=2 -Wl,--build-id=0x44bb0001
            build b gcc -g -o two -DNAME=other -Wl,--build-id=0x33bb0002; package a one two; package b one two)");
  }
};

class Compilers : public Debug, public testing::WithParamInterface<const char*> {};

TEST_P(Compilers, ShowTheDirectoryOnceAndOnlyChangedEntries) {
  const std::string command = std::string(GetParam()) + " -o m";
  make("build a " + command + "; build longer " + command + "; build c " + command + " '-DMEMBER=unsigned z'");
  const std::string moved = report("a/m longer/m");
  EXPECT_THAT(moved, AllOf(ContainsRegex("\\+build directory: /[^\n]*/longer\n"), Not(HasSubstr("── unit")),
                           Not(HasSubstr("dump=.debug"))));
  EXPECT_THAT(report("a/m c/m"),
              AllOf(HasSubstr("── unit m.c"), ContainsRegex("\\+ +member name=\"z\"[^\n]* type=<unsigned int>"),
                    HasSubstr("decl_file=m.c"), Not(ContainsRegex("\\+ +subprogram"))));
}

INSTANTIATE_TEST_SUITE_P(Debug, Compilers,
                         testing::Values("gcc -gdwarf-4", "gcc -gdwarf-5 -gz", "gcc -gdwarf-5 -c",
                                         "gcc -gdwarf-4 -m32 -gz=zlib-gnu -c", "clang-19 -gdwarf-4",
                                         "gcc -g -Wl,--compress-debug-sections=zstd",
                                         "clang-19 -gdwarf-5 -c --target=riscv64-linux-gnu",
                                         "clang-19 -gdwarf-5 -c --target=s390x-linux-gnu"));

TEST_F(Debug, TellsTheCompilerFromItsOptions) {
  make("build a gcc -g -O2 -o two; build a gcc -g -Os -std=c11 -o small; build a clang-19 -g -O2 -o other");
  EXPECT_THAT(report("a/two a/small"), AllOf(ContainsRegex("\\+options: [^\n]*-Os"), Not(HasSubstr("compiler:"))));
  EXPECT_THAT(report("a/two a/other"), ContainsRegex("\\+compiler: [^\n]*clang version 19"));
}

TEST_F(Debug, SaysWhenOnlyOneSideHasAny) {
  make("build a gcc -c -o plain.o; build a gcc -g -c -o debug.o");
  EXPECT_THAT(report("a/plain.o a/debug.o"), AllOf(HasSubstr("+debug information: present"),
                                                   Not(HasSubstr("── sections")), Not(HasSubstr("── symbols"))));
}

TEST_F(Debug, CompressionAloneIsNoChangeOfDebugInformation) {
  make("build a gcc -g -o m; for way in zlib zstd; do objcopy --compress-debug-sections=$way a/m $way; done");
  EXPECT_EQ(verdict("zlib zstd"), "noise-only: compression");
}

TEST_F(Debug, ForceDetailsBringsBackTheDumps) {
  make("build a gcc -g -o m; build b gcc -g -o m");
  EXPECT_THAT(report("--force-details a/m b/m"), HasSubstr("--string-dump=.debug_line_str"));
}

TEST_F(Debug, DamageCostsOneNode) {
  make(R"(build a gcc -g -o m; build b gcc -g -o m -DSTEP=2; printf '\10\0\0\0nonsense' > junk
          objcopy --update-section .debug_info=junk b/m)");
  EXPECT_THAT(report("a/m b/m"), AllOf(HasSubstr("DWARF"), HasSubstr("── step"), HasSubstr("dump=.debug_info")));
}

TEST_F(Debug, NoByteHides) {
  make("build a gcc -g -c; build b gcc -g -c; build a gcc -g -gz -c -o z.o; build b gcc -g -gz -c -o z.o");
  expect_no_byte_hides("a/m.o", "b/m.o", 40);
  expect_no_byte_hides("a/z.o", "b/z.o", 30);
}

TEST_F(Debug, UsesAnAlternateFileOnlyAmongTheInputs) {
  make(R"(for side in a b; do for n in one two; do build $side gcc -gdwarf-4 -o $n -DNAME=$n; done
          mkdir $side/.dwz; dwz -m $side/.dwz/shared -M $PWD/$side/.dwz/shared $side/one $side/two; done)");
  EXPECT_THAT(report("--exclude-directory-metadata=yes a b"), HasSubstr("+build directory"));
  EXPECT_THAT(report("a/one b/one"), Not(HasSubstr("+build directory")));
}

TEST_F(Debug, LtoSectionsPairWithoutTheirSuffix) {
  make("build a gcc -flto -c -frandom-seed=0x1234 -o one.o; build a gcc -flto -c -frandom-seed=0xabcdef -o two.o");
  EXPECT_THAT(report("a/one.o a/two.o"), AllOf(HasSubstr("+suffix: abcdef"), Not(HasSubstr("gnu.lto_.decls"))));
}

TEST_F(Debug, OwnDwarfGivesTheSourceLine) {
  make("for side in a b; do build $side gcc -g -o m -DSTEP=0x$side; build $side gcc -g -c -DSTEP=0x$side; done");
  EXPECT_THAT(report("a/m b/m"), HasSubstr("First change at m.c:3"));
  EXPECT_THAT(report("a/m.o b/m.o"), HasSubstr("First change at m.c:3"));
}

TEST_F(Debug, PackagesNameTheFunctionsOfStrippedBinaries) {
  make_packages();
  const auto named = AllOf(HasSubstr("── step\n"), HasSubstr("First change at m.c:3"));
  EXPECT_THAT(report("a/out b/out"), AllOf(named, HasSubstr("Paired through the binaries")));
  EXPECT_EQ(report("--jobs 1 a/out b/out"), report("a/out b/out"));
  EXPECT_THAT(report("--use-dbgsym yes a/out/p_1_all.deb b/out/p_1_all.deb"), named);
  EXPECT_THAT(report("a/out/p_1_all.deb b/out/p_1_all.deb"), Not(HasSubstr("── step\n")));
  EXPECT_THAT(report("--use-dbgsym no a/out b/out"), Not(HasSubstr("── step\n")));
}

TEST_F(Debug, DebugFilesPairWithoutTheirBinaries) {
  make_packages();
  for (const std::string inputs :
       {"a/out/p-dbgsym_1_all.deb b/out/p-dbgsym_1_all.deb", "a/p-dbgsym/usr b/p-dbgsym/usr"}) {
    EXPECT_THAT(report(inputs), AllOf(ContainsRegex("11/aa0001.debug\n[^\n]*44/bb0001.debug\n"),
                                      ContainsRegex("22/aa0002.debug\n[^\n]*33/bb0002.debug\n")));
    EXPECT_THAT(verdict(inputs), AllOf(Not(HasSubstr("added")), Not(HasSubstr("order"))));
  }
}

TEST_F(Debug, AFileThatOnlyPosesAsADebugFileIsAdded) {
  make_packages();
  sh("echo payload > b/p-dbgsym/usr/lib/debug/.build-id/44/cc0003.debug");
  EXPECT_THAT(verdict("a/p-dbgsym/usr b/p-dbgsym/usr"), HasSubstr("added"));
}

}  // namespace
}  // namespace diffcause
