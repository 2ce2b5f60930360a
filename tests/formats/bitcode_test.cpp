#include <fmt/format.h>

#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Bitcode : public Sandbox {
 protected:
  /// Compiles `source` in a folder of that name, to NAME.bc.
  void compile(const std::string& name, std::string_view source, std::string_view flags = "-O1 -flto=thin") {
    write(name + "/m.cc", source);
    sh(fmt::format("cd {0} && clang++-19 -w {1} -c $PWD/m.cc -o ../{0}.bc", name, flags));
  }
};

constexpr std::string_view program = R"(extern "C" int puts(const char*), next(int);
extern "C" int greet(int x) { return puts("hello") + next(x) * 7; }
extern "C" int other(int x) { return next(x) ? puts("other") : next(3); })";

TEST_F(Bitcode, AnotherFolderIsNoise) {
  for (const char* flags :
       {"-O1 -flto=thin", "-O1 -flto", "-g -emit-llvm", "--target=arm64-apple-macos13 -emit-llvm"}) {
    compile("one", program, flags);
    compile("a-longer-näme", program, flags);
    EXPECT_EQ(verdict("one.bc a-longer-näme.bc"), "noise-only: build-path") << flags;
  }
}

TEST_F(Bitcode, OnlyTheFunctionThatChangedIsShownThoughAllIsRenumbered) {
  compile("a", program);
  std::string edited = R"(extern "C" long first(long); extern "C" long added(long x) { return first(x); })";
  edited += program;
  compile("b", edited.replace(edited.find("* 7"), 3, "* 9"));
  EXPECT_THAT(report("a.bc b.bc"),
              AllOf(HasSubstr("── greet\n"), HasSubstr("-\t% = mul %-1, 7"), HasSubstr("+\t% = mul %-1, 9"),
                    HasSubstr("call @first, %arg1"), Not(HasSubstr("── other\n"))));
  EXPECT_EQ(verdict("a.bc b.bc"), "real-change: build-path code");
}

TEST_F(Bitcode, WhatNoListingShowsIsStillAChange) {
  compile("a", "int f(int* p) { return *p; }");
  compile("b", "int f(int* __restrict p) { return *p; }");
  EXPECT_EQ(verdict("a.bc b.bc"), "real-change: build-path code");
}

TEST_F(Bitcode, APathThatTheLinkerIsGivenIsNoNoise) {
  compile("a", R"(#pragma comment(lib, "/build/a/libx.a"))", "-emit-llvm");
  compile("b", R"(#pragma comment(lib, "/build/b/libx.a"))", "-emit-llvm");
  EXPECT_THAT(verdict("a.bc b.bc"), Not(HasSubstr("noise-only")));
}

TEST_F(Bitcode, CallsAreThoseThatLlvmReads) {
  compile("a", "");
  compile("b", R"(#include <map>
#include <regex>
int f(const std::string& s, double d) { std::map<std::string, double> m; m[s] = d * 2; return std::regex_match(s, std::regex("a*")); })",
          "-O1 -ffast-math -emit-llvm");
  const std::string calls = R"( | grep -aoP '\b(call|invoke) [^@\n]*@\K[\w.]+(?=[(,]|$)' | grep ^_Z | sort | uniq -c)";
  const std::string expected =
      sh(R"(llvm-dis-19 b.bc -o - | grep -P '^  .*\b(call|invoke) [^@]*(?<!\()@_Z\w+\(')" + calls);
  EXPECT_GT(expected.size(), 10'000);
  EXPECT_EQ(
      sh(R"({ diffcause --text - a.bc b.bc || true; } | grep -aP '\t(% = )?(call |invoke label \S+ label \S+ )@')" +
         calls),
      expected);
}

TEST_F(Bitcode, NoByteHides) {
  compile("a", program, "-O1 -g -flto=thin");
  compile("b", program, "-O1 -g -flto=thin");
  expect_no_byte_hides("a.bc", "b.bc");
}

TEST_F(Bitcode, AnotherSpellingOfTheSameRecordShowsBehindNoise) {
  compile("a", program, "-emit-llvm");
  compile("b", program, "-emit-llvm");
  // Each gets a block that defines an abbreviation and holds one record. Pairs are a value and its width in bits.
  write("append.py", R"(
def append(source, target, *record):
    bits = size = 0
    for value, width in ((2, 3), (1, 5), (1, 1), (1, 8), *record, (0, 3)):
        bits, size = bits | value << size, size + width
    words = (size + 31) // 32
    header = 1 | 99 << 2 | 3 << 10 | words << 32
    open(target, 'wb').write(open(source, 'rb').read() + (header | bits << 64).to_bytes(8 + 4 * words, 'little'))
append('a.bc', 'first.bc', (3, 3), (1, 6), (0, 6))
append('b.bc', 'plain.bc', (3, 3), (1, 6), (0, 6))
append('b.bc', 'padded.bc', (3, 3), (33, 6), (0, 6), (0, 6))
append('b.bc', 'abbreviated.bc', (4, 3))
)");
  sh("python3 append.py");
  EXPECT_EQ(verdict("first.bc plain.bc"), "noise-only: build-path");
  for (const std::string name : {"padded.bc", "abbreviated.bc"}) {
    EXPECT_THAT(sh("llvm-bcanalyzer-19 --dump " + name + " | grep -A1 '<UnknownBlock99'"), HasSubstr("<UnknownCode1"));
    EXPECT_THAT(verdict("first.bc " + name), testing::StartsWith("real-change")) << name;
  }
}

TEST_F(Bitcode, DamageIsNamed) {
  compile("a", program);
  sh("head -c 1000 a.bc >b.bc");
  EXPECT_THAT(report("a.bc b.bc"), HasSubstr("offset"));
  EXPECT_THAT(verdict("a.bc b.bc"), Not(HasSubstr("noise-only")));
}

}  // namespace
}  // namespace diffcause
