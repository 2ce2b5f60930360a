// When functions or objects change places, an address that stays the same means something else. The program then
// behaves differently, although the bytes of that address are equal.

#include <fmt/format.h>

#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// How to define thing number `n`.
constexpr std::string_view function = "__attribute__((noinline)) int thing##n(int x) { return x * (55 + 11 * n) + n; }";
constexpr std::string_view constant = "const long thing##n[2] = {100 + n, 7};";
constexpr std::string_view relocated = "const struct { long a; void *p; } thing##n = {200 + n, &anchor};";

constexpr std::string_view source = R"(
extern long anchor;
ORDER
long anchor = 5;
__attribute__((noinline)) long sink(const void *p) { *(const void *volatile *)&anchor = p; return anchor; }
long all(void) { return 2 * sink(&thing0) + 3 * sink(&thing1) + 4 * sink(&thing2); }
#ifdef IN_DATA
struct { char tag[8]; const void *thing; } pick = {"settings", &CHOSEN};
int main(void) { return sink(pick.thing) + all(); }
#else
int main(void) { return sink(&CHOSEN) + all(); }
#endif
)";

class Reordering : public Sandbox, public testing::WithParamInterface<std::string> {
 protected:
  void build(std::string_view folder, std::string_view order, std::string_view options) {
    sh(fmt::format("mkdir -p {0} && {1} -w -O1 '-DORDER={2}' {3} p.c -o {0}/p.exe", folder, GetParam(), order,
                   options));
  }
};

TEST_P(Reordering, AnAddressThatStaysButMeansAnotherThingIsNeverNoise) {
  for (const std::string_view thing : {function, constant, relocated}) {
    write("p.c", fmt::format("#define T(n) {}{}", thing, source));
    for (const std::string place : {"-DIN_DATA", "-DIN_CODE"}) {
      SCOPED_TRACE(fmt::format("{} {}", place, thing));
      build("a", "T(0) T(1) T(2)", place + " -DCHOSEN=thing0");
      build("b", "T(1) T(2) T(0)", place + " -DCHOSEN=thing0");
      build("c", "T(1) T(2) T(0)", place + " -DCHOSEN=thing1");
      EXPECT_THAT(verdict("a/p.exe b/p.exe"), Not(StartsWith("real-change")));
      for (const char* sides : {"a/p.exe c/p.exe", "c/p.exe a/p.exe"}) {
        // Without relocations, nothing proves that a word in data is a pointer to data.
        const bool may_be_number = thing != function && place == "-DIN_DATA";
        EXPECT_THAT(verdict(sides),
                    testing::AnyOf(StartsWith("real-change"), StartsWith(may_be_number ? "unproven" : "real-change")));
      }
    }
  }
}

std::string clang_for(std::string_view target) {
  return fmt::format("clang-19 -nostdlib -ffreestanding -fuse-ld=lld --target={}", target);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Reordering,
                         testing::Values("gcc -fno-toplevel-reorder -s",
                                         "gcc -fno-toplevel-reorder -s -no-pie -fno-pie",
                                         clang_for("aarch64-linux-gnu -static -Wl,-e,main -s"),
                                         clang_for("x86_64-apple-macos11"),
                                         clang_for("x86_64-windows-msvc -Wl,-entry:main,-fixed,-timestamp:1"),
                                         clang_for("i686-windows-msvc -Wl,-entry:main,-fixed,-timestamp:1")));

class DataOrder : public Sandbox {
 protected:
  /// The program prints its three objects, and then the section `steps` from its start to its end.
  void build(std::string_view name, std::string_view order, std::string_view options) const {
    write("p.c", R"(#include <stdio.h>
#define T(n) __attribute__((section(SECTION))) long thing##n[2] = {100 + n, 7};
__attribute__((section("steps"))) long first_step[2] = {1, 1};
ORDER
extern long __start_steps[], __stop_steps[];
int main(void) {
  printf("%ld %ld %ld: ", *thing0, *thing1, *thing2);
  for (const long *step = __start_steps; step < __stop_steps; ++step) printf("%ld ", *step);
})");
    sh(fmt::format("gcc -O1 -fno-toplevel-reorder '-DORDER={}' {} p.c -o {}", order, options, name));
  }
};

TEST_F(DataOrder, IsTheCauseIfNothingElseDiffers) {
  for (const std::string options : {"", "-s", "-Wl,--build-id=none"}) {
    build("a", "T(0) T(1) T(2)", R"('-DSECTION=".data"' )" + options);
    build("b", "T(1) T(2) T(0)", R"('-DSECTION=".data"' )" + options);
    ASSERT_EQ(sh("./a"), sh("./b"));
    EXPECT_EQ(verdict("a b"), "noise-only: content-order") << options;
    EXPECT_THAT(run("diffcause --explain a b").out, HasSubstr("(link-order)"));
  }
}

TEST_F(DataOrder, IsNoNoiseInASectionThatTheProgramCanGoThrough) {
  for (const std::string options : {"", "-s", "-s -fuse-ld=lld", "-s -no-pie -fno-pie"}) {
    build("a", "T(0) T(1) T(2)", R"('-DSECTION="steps"' )" + options);
    build("b", "T(1) T(2) T(0)", R"('-DSECTION="steps"' )" + options);
    ASSERT_NE(sh("./a"), sh("./b"));
    EXPECT_EQ(verdict("a b"), "unproven: content-order") << options;
  }
}

class LinkOrder : public Sandbox {
 protected:
  /// Compiles `part.c` as parts 0 to 3, and links them without symbols.
  void link(std::string_view name, std::string_view order, std::string_view main_calls) const {
    write("main.c", fmt::format("int main(int x) {{ return {}; }}", main_calls));
    sh(fmt::format(R"(for n in {}; do gcc -O2 -c -DN=$n -DNAME=part$n -DTEXT=\"$n\" part.c -o $n.o; echo $n.o; done |
      xargs gcc -w -O2 -s -o {} main.c)",
                   order, name));
  }
};

TEST_F(LinkOrder, FunctionsOfOneShapeAreToldApartByWhomTheyCall) {
  write("part.c", R"(
__attribute__((noinline, cold)) static int inner(int x) { return x * (1001 + 14 * N) + N; }
__attribute__((section(".text.hot"))) int NAME(int x) { return inner(x + 1) + 2; })");
  link("a", "0 1 2 3", "part0(x)");
  link("b", "2 0 3 1", "part0(x)");
  link("c", "2 0 3 1", "part2(x)");
  EXPECT_EQ(verdict("a b"), "noise-only: content-order");
  EXPECT_THAT(verdict("a c"), StartsWith("real-change"));
}

TEST_F(LinkOrder, OneNumberInEveryLaneIsNoTableOfStrings) {
  write("part.c", R"(#include <stdio.h>
typedef int lanes __attribute__((vector_size(16)));
lanes NAME(lanes x) { printf("the step %d of the part " TEXT, 5 + N); return x + (-64 - 7 * N); })");
  link("a", "0 1 2 3", "x");
  link("b", "2 0 3 1", "x");
  EXPECT_EQ(verdict("a b"), "noise-only: content-order");
}

using FixedAddress = Sandbox;

TEST_F(FixedAddress, APointerIntoTheMiddleOfAnObjectWhosePlaceAnotherTookIsNoNoise) {
  write("p.c", R"(#define T(n) const long thing##n[n == 3 ? 128 : 3] = {100 + n, 7 * n + 1, 50 - n};
ORDER
const long *volatile pick = &CHOSEN[1], *volatile seen;
int main(void) { seen = thing0; seen = thing1; seen = thing2; seen = thing3; return *pick; })");
  const auto build = [this](std::string_view name, std::string_view order, std::size_t place) {
    sh(
        fmt::format("gcc -O1 -fno-toplevel-reorder -s -no-pie -fno-pie '-DORDER=T({}) T({}) T({}) T({})' "
                    "-DCHOSEN=thing{} p.c -o {}",
                    order[0], order[1], order[2], order[3], order[place], name));
  };
  for (const auto& [order, place] : {std::pair{"1203", 0}, {"1203", 1}, {"1203", 2}, {"3012", 0}}) {
    SCOPED_TRACE(fmt::format("{} {}", order, place));
    build("a", "0123", place);
    build("b", order, place);
    for (const char* sides : {"a b", "b a"})
      EXPECT_THAT(verdict(sides), testing::AnyOf(StartsWith("real-change"), StartsWith("unproven")));
  }
}

TEST_F(FixedAddress, ANumberThatLiesAmongStringsInAnotherOrderIsNoPointer) {
  std::string code = "#include <assert.h>\n#include <stdio.h>\nconst long limit = LIMIT;\nint main(void) {}\n";
  for (int i = 0; i < 80; ++i)
    code += fmt::format("void f{0}(int x) {{ puts(\"message {0} of the program\"); assert(x != 1{0}); }}\n", i);
  write("p.c", code);
  const auto build = [this](std::string_view name, std::string_view folder, std::string_view limit) {
    sh(
        fmt::format("gcc -O1 -s -no-pie -fno-pie -fuse-ld=lld -fmacro-prefix-map=$PWD=/build/{}/p-1.0 -DLIMIT={} "
                    "$PWD/p.c -o {}",
                    folder, limit, name));
  };
  // lld loads the file at 2 MiB, and orders strings by a hash.
  build("a", "first", "1");
  for (const int message : {5, 25, 45, 65}) {
    const std::string at = run(fmt::format("grep -abo 'message {} of' a | cut -d: -f1 | tr -d '\\n'", message)).out;
    const std::string limit = std::to_string((2 << 20) + std::stoi(at) + 11);
    build("a", "first", limit);
    build("b", "second-and-longer", limit);
    EXPECT_EQ(verdict("a b"), "noise-only: build-path") << limit;
  }
}

TEST_F(FixedAddress, TextAndNumbersThatLieInTheProgramAreNoPointers) {
  // Read as numbers, `ate` and `Jan` lie among the zeros, which the longer string moves.
  write("p.c", R"(#include <stdio.h>
char zeros[4 << 20];
const char texts[2][24] __attribute__((aligned(8))) = {"sixteen bytes: late", "Jan"};
long limit = 5000000;
int main(int count) { puts(FOLDER); return zeros[count] + puts(texts[count]) + limit; })");
  const auto build = [this](std::string_view name, std::string_view folder) {
    sh(fmt::format(R"(gcc -O2 -no-pie -fno-pie -s -DFOLDER='"/build/{}"' p.c -o {})", folder, name));
  };
  build("a", "p");
  build("b", std::string(5000, 'p'));
  EXPECT_THAT(report("a b"), testing::AllOf(HasSubstr("+/build/ppp"), Not(HasSubstr("pointers in data")),
                                            Not(HasSubstr("may be addresses"))));
}

TEST_F(FixedAddress, AStringStaysWholeIfItsEndLiesInTheProgramOnOneSideOnly) {
  write("p.c", R"(#include <stdio.h>
char zeros[SIZE];
const char text[48] = "a sentence that is long enough: ate";
int main(int count) { return zeros[count] + puts(text); })");
  sh("gcc -O2 -no-pie -fno-pie -s -DSIZE=64 p.c -o a; gcc -O2 -no-pie -fno-pie -s -DSIZE=4000000 p.c -o b");
  EXPECT_THAT(report("a b"), testing::AllOf(HasSubstr("sizes in .bss"), Not(HasSubstr(".rodata"))));
}

}  // namespace
}  // namespace diffcause
