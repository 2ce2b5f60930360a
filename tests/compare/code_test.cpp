// Machine code, compared by function. clang and lld build the same sources for each machine.

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <sstream>

#include "compare/code/find_functions.h"
#include "formats/elf/program/program.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

constexpr std::string_view first_source = R"(
#define LOCAL __attribute__((visibility("hidden")))
int puts(const char*), imported(int);
LOCAL int twice(int), thrice(int);
LOCAL int counter, other_counter;
extern int imported_number;
int first(int x) {
#ifdef PATCH
  if (x > 100) x = imported(x) * 7 + imported(x + 1);
#endif
  return imported(x) + puts(GREETING);
}
int calls(int x) { return CALLEE(x) + imported_number; }
int calls_both(int x) { return twice(x) ^ thrice(x + 3); }
int greets(void) { return puts("good morning") + puts("good evening") + puts(WORD); }
int counts(int x) { for (int i = 0; i < x; ++i) counter += imported(other_counter++); return counter; }
)";

constexpr std::string_view second_source = R"(
#define LOCAL __attribute__((visibility("hidden"), noinline))
int puts(const char*), imported(int);
LOCAL int twice(int x) { return imported(x) * 2; }
LOCAL int thrice(int x) { return imported(x + 9) * 3 + 1; }
int (*const table[])(int) = {twice, thrice, ENTRY};
int chooses(int x, int y) {
  switch (x) {
    case 0: return imported(y) + 11;
    case 1: return puts("the first case") - y;
    case 2: return twice(y) ^ 5;
    case 3: return thrice(y) | 64;
    case 4: return imported(y + 4) << 2;
    case 5: return puts("the last case") & y;
    case 6: return table[y](x) + 3;
    default: return 0;
  }
}
)";

struct Target {
  const char* name;
  const char* flags;
};

std::ostream& operator<<(std::ostream& out, const Target& target) { return out << target.name; }

class Code : public Sandbox {
 protected:
  Code() {
    write("first.c", first_source);
    write("second.c", second_source);
    write("imports.c", "int imported_number; int puts(const char* s) { return *s; } int imported(int x) { return x; }");
    write("defaults.h", R"(
#ifdef LONGER
#define GREETING "hello, and a few more words that move all that comes after them"
#else
#define GREETING "hello there"
#endif
#ifndef CALLEE
#define CALLEE twice
#endif
#ifndef ENTRY
#define ENTRY twice
#endif
#ifdef EVENING
#define WORD "good evening"
#else
#define WORD "good morning"
#endif
)");
  }

  [[nodiscard]] virtual std::string compiler() const { return "clang-19"; }

  void build(std::string_view output, std::string_view flags = "",
             std::string_view sources = "first.c second.c") const {
    sh(fmt::format(
        "{} -O1 -w -include defaults.h -fuse-ld=lld -nostdlib -Wl,--build-id=none {} {} {} -o {}", compiler(),
        flags.find("-static") == std::string_view::npos ? "-fPIC -shared" : "-fno-pic -Wl,-e,first imports.c", flags,
        sources, output));
  }

  [[nodiscard]] std::vector<std::string> functions(std::string_view arguments = "a b") const {
    const nlohmann::json explanation =
        nlohmann::json::parse(run(fmt::format("diffcause --explain-json - {}", arguments)).out);
    std::vector<std::string> names;
    for (const nlohmann::json& function : explanation.at("functions")) names.push_back(function.at("name"));
    return names;
  }

  [[nodiscard]] std::size_t number(std::string_view script) const { return std::stoull(sh(script), nullptr, 16); }
  /// Column 2 is the address, 3 the offset and 4 the size.
  [[nodiscard]] std::size_t section(std::string_view name, int column) const {
    return number(
        fmt::format("readelf -SW b | sed 's/.*\\] //' | awk '$1 == \"{}\" {{ print ${} }}'", name, column + 1));
  }
};

class EachMachine : public Code, public testing::WithParamInterface<Target> {
 protected:
  [[nodiscard]] std::string compiler() const override { return fmt::format("clang-19 {}", GetParam().flags); }
};

TEST_P(EachMachine, ListsOnlyThePatchedFunction) {
  for (const char* flags : {"", "-s", "-static"}) {
    build("a", flags);
    build("b", fmt::format("{} -DPATCH", flags));
    EXPECT_THAT(functions(), ElementsAre("first")) << flags;
  }
}

TEST_P(EachMachine, ListsNoFunctionForAShiftOrAnotherOrder) {
  build("a");
  build("b", "-DLONGER");
  EXPECT_THAT(functions(), IsEmpty());
  EXPECT_THAT(report("a b"), HasSubstr("a few more words"));
  build("b", "", "second.c first.c");
  EXPECT_EQ(verdict("a b"), "noise-only: content-order") << report("a b");
}

TEST_P(EachMachine, NamesWhatRefersToSomethingElse) {
  build("a");
  build("b", "-DCALLEE=thrice -DEVENING -DENTRY=thrice", "second.c first.c");
  EXPECT_THAT(functions(), UnorderedElementsAre("calls", "greets"));
  build("b", "-DENTRY=thrice", "second.c first.c");
  EXPECT_THAT(verdict("a b"), StartsWith("real-change"));
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("pointers in data"), HasSubstr(": thrice")));
}

TEST_P(EachMachine, ComparesObjectsAndStaticLibraries) {
  sh(
      fmt::format("for v in a b; do mkdir $v; (cd $v; {} -O1 -fPIC -include ../defaults.h $([ $v = b ] && echo "
                  "-DPATCH) -c ../first.c; ar rcD l.a first.o); done",
                  compiler()));
  EXPECT_THAT(functions("a/first.o b/first.o"), ElementsAre("first"));
  EXPECT_THAT(functions("a/l.a b/l.a"), ElementsAre("first"));
}

TEST_P(EachMachine, EveryFlippedBitOfAFunctionIsARealChange) {
  build("a");
  build("b", "", "second.c first.c");
  std::vector<std::size_t> offsets;
  const std::size_t shift = section(".text", 2) - section(".text", 3);
  std::istringstream symbols(sh("nm -S b | awk '$3 ~ /^[tT]$/ { print $1, $2 }'"));
  for (std::size_t address = 0, size = 0; symbols >> std::hex >> address >> size;) {
    for (std::size_t i = 0; i < size; ++i) offsets.push_back(address / 2 * 2 - shift + i);
  }
  ASSERT_THAT(offsets, Not(IsEmpty()));
  const std::string original = read("b");
  std::mt19937 random(1);
  for (int attempt = 0; attempt < 25; ++attempt) {
    std::string flipped = original;
    const std::size_t offset = offsets[random() % offsets.size()];
    flipped[offset] = static_cast<char>(flipped[offset] ^ 1U << random() % 8);
    write("c", flipped);
    EXPECT_THAT(verdict("a c"), StartsWith("real-change")) << offset;
  }
  expect_no_byte_hides("a", "b", 10);
}

TEST_P(EachMachine, AChangedJumpTableIsARealChange) {
  build("a");
  // The assembler's source is the one place where each machine's table can be found alike.
  sh(compiler() + R"( -O1 -fPIC -include defaults.h -S second.c
    awk '/^(\.L|\$)JTI[0-9_]+:/ { inside = 1 } inside && /BB[0-9]/ && ++n <= 2 { if (n == 1) { held = $0; next } print; print held; next } 1' second.s > swapped.s
    ! cmp -s second.s swapped.s)");
  build("b", "", "swapped.s first.c");
  EXPECT_THAT(verdict("a b"), StartsWith("real-change"));
  EXPECT_THAT(report("a b"), AnyOf(HasSubstr("── chooses"), HasSubstr(": chooses+"), HasSubstr("data in .rodata")));
}

TEST_P(EachMachine, ListsAddedAndRemovedFunctionsOfAPieExecutable) {
  write("added.c", "int imported(int); long added(long x) { return imported(x) * 1000L; }");
  const std::string link =
      compiler() + " -O1 -w -include defaults.h -fuse-ld=lld -nostdlib -fPIE -pie -Wl,-e,first imports.c";
  sh(fmt::format("{0} first.c second.c -o a; {0} first.c added.c second.c -o b", link));
  EXPECT_THAT(functions(), ElementsAre("added"));
  EXPECT_THAT(report("b a"), HasSubstr("Removed"));
}

TEST_P(EachMachine, FindsTheFunctionsAndInstructionsThatObjdumpDoes) {
  // Without jump tables, which some machines keep among the instructions.
  build("a", "-fasynchronous-unwind-tables -fno-jump-tables -fvisibility=hidden");
  sh("llvm-strip-19 a -o stripped");
  std::map<std::uint64_t, std::uint64_t> ends;
  std::istringstream symbols(
      sh(R"(objdump -t a | awk '$3 == "F" && $4 == ".text" && $NF !~ /^__plt/ { print $1, $5 }')"));
  for (std::uint64_t address = 0, size = 0; symbols >> std::hex >> address >> size;) {
    if (size != 0) ends[address] = address + size;
  }
  ASSERT_GT(ends.size(), 3);
  std::set<std::uint64_t> instructions;
  std::istringstream listing(sh(R"(llvm-objdump-19 -dz --no-show-raw-insn a | sed -nE 's/^ *([0-9a-f]+):\s.*/\1/p')"));
  for (std::uint64_t address = 0; listing >> std::hex >> address;) instructions.insert(address);

  for (const char* name : {"a", "stripped"}) {
    const auto program = elf::make_program(std::make_shared<const elf::Image>(Bytes(read(name))));
    Binary binary(*program);
    outline_functions(binary);
    scan_functions(binary, [](const Function&) { return true; }, {});
    for (const auto& [start, end] : ends) {
      const Function* function = binary.function_at(start);
      ASSERT_NE(function, nullptr) << name << " at " << start;
      // ARM's unwind index gives functions that unwind alike one entry, and no sizes.
      if (program->machine == Machine::arm && name != std::string_view("a")) continue;
      EXPECT_EQ(std::pair(function->address, function->end()), std::pair(start, end)) << name;
      std::set<std::uint64_t> found;
      for (const std::uint32_t offset : function->starts.list()) found.insert(function->address + offset);
      EXPECT_EQ(found, std::set(instructions.lower_bound(start), instructions.lower_bound(end)))
          << name << " at " << start;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Code, EachMachine,
    testing::Values(
        Target{"amd64", "--target=x86_64-linux-gnu"}, Target{"i386", "--target=i686-linux-gnu"},
        Target{"arm64", "--target=aarch64-linux-gnu -mllvm -aarch64-min-jump-table-entries=4"},
        Target{"arm", "--target=armv7-linux-gnueabihf -marm"},
        Target{"thumb", "--target=armv7-linux-gnueabihf -mthumb"},
        Target{
            "ppc64el",
            "--target=powerpc64le-linux-gnu -mllvm -ppc-merge-string-pool=false -mllvm -ppc-min-jump-table-entries=4"},
        Target{"power10",
               "--target=powerpc64le-linux-gnu -mcpu=pwr10 -falign-functions=64 -mllvm -ppc-min-jump-table-entries=4"},
        Target{"riscv64", "--target=riscv64-linux-gnu"}, Target{"s390x", "--target=s390x-linux-gnu"},
        Target{"loong64", "--target=loongarch64-linux-gnu"}, Target{"mipsel", "--target=mipsel-linux-gnu"},
        Target{"mips64el", "--target=mips64el-linux-gnuabi64"}),
    [](const testing::TestParamInfo<Target>& target) { return target.param.name; });

TEST_F(Code, DemanglesNames) {
  write("n.cpp", R"(namespace shop { int price(int x) { return x * N; } }
    int rust(int x) asm("_RNvCs1234_4shop5total"); int rust(int x) { return x + N; })");
  build("a", "-DN=77", "n.cpp");
  build("b", "-DN=78", "n.cpp");
  EXPECT_THAT(functions(), ElementsAre("shop::price(int)", "shop::total"));
}

TEST_F(Code, ExceptionsInAnotherOrderAreNoise) {
  write("x.cpp",
        "void f(int); struct A { ~A(); }; int x(int n) { try { A a; f(n); } catch (int e) { return e; } return 0; }");
  write(
      "y.cpp",
      "void f(int); int y(int n) { try { f(n); f(2); } catch (long) { return 5; } catch (char) { f(1); } return 1; }");
  build("a", "", "x.cpp y.cpp");
  build("b", "", "y.cpp x.cpp");
  EXPECT_EQ(verdict("a b"), "noise-only: content-order") << report("a b");
}

TEST_F(Code, AnotherElementOfAnArrayOfZerosIsAChange) {
  write("z.c", "static volatile int z[16]; int get(void) { return z[N]; } void set(int i) { z[i] = 1; }");
  build("a", "-DN=1", "z.c first.c second.c");
  build("b", "-DN=2", "second.c first.c z.c");
  EXPECT_THAT(functions(), ElementsAre("get"));
}

TEST_F(Code, ComparesBytesBetweenFunctionsAndThoseThatAreNoInstructions) {
  write("g.S", ".text\n.type f,@function\nf: ret\n.size f,1\n.byte N, 6\n.type g,@function\ng: ret\n.size g,1\n");
  build("a", "-DN=6", "g.S");
  build("b", "-DN=7", "g.S");
  EXPECT_THAT(verdict("a b"), StartsWith("real-change"));
  EXPECT_THAT(report("a b"), AllOf(HasSubstr("+\t.byte 07"), HasSubstr("cannot be decoded")));
}

TEST_F(Code, AKernelsMarksOnInstructionsDoNotCutItsFunctions) {
  write("k.S", R"(.text
.globl first
first: call work; ret
work: add $N, %eax
inside: add $2, %eax; ret
.section .orc_unwind_ip, "a"
.long work - ., inside - .
)");
  for (const char* side : {"a", "b"})
    sh(fmt::format("clang-19 -DN={} -nostdlib -static -s -fuse-ld=lld -Wl,-e,first,--build-id=none k.S -o {}",
                   *side == 'a' ? 1 : 1000, side));
  EXPECT_THAT(functions(), testing::SizeIs(1));
  EXPECT_THAT(report("a b"), testing::ContainsRegex(R"(\+\saddl \$0x3e8, %eax\s+[^\n]*addl \$0x2, %eax)"));
}

TEST_F(Code, SmallNumbersInAKernelAreNotAddressesOfItsVariablesForEachProcessor) {
  write("k.S", R"(.text
.globl first
first: ret
.section .data..percpu, "aw"
.fill 64 + N, 1, 7
.data
.quad N
)");
  for (const char* number : {"8", "16"})
    sh(
        fmt::format("clang-19 -DN={0} -nostdlib -static -s -fuse-ld=lld "
                    "-Wl,-e,first,--section-start=.data..percpu=0,-Ttext=0x1000000,-Tdata=0x2000000 k.S -o {0}",
                    number));
  EXPECT_THAT(report("8 16"), AllOf(HasSubstr("data in .data\n"), Not(HasSubstr("pointers in data"))));
}

TEST_F(Code, AnUnknownMachineIsComparedAsBytes) {
  sh("echo 'int f(int x) { return x + N; }' > f.c; for n in 1 2; do clang-19 --target=sparcv9 -O1 -DN=$n -c f.c -o "
     "$n.o; done");
  EXPECT_THAT(verdict("1.o 2.o"), StartsWith("real-change"));
  EXPECT_THAT(report("1.o 2.o"), HasSubstr("compared as bytes"));
}

TEST_F(Code, ForceDetailsUnfoldsAndKeepsTheVerdict) {
  build("a");
  build("b", "", "second.c first.c");
  EXPECT_THAT(report("a b"), Not(HasSubstr("readelf --wide --symbols")));
  EXPECT_THAT(report("--force-details a b"), HasSubstr("readelf --wide --symbols"));
  EXPECT_EQ(verdict("--force-details a b"), "noise-only: content-order");
}

}  // namespace
}  // namespace diffcause
