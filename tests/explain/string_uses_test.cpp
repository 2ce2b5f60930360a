// One date in a compiled program, put to different uses.

#include <fmt/format.h>

#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::HasSubstr;

class StringUses : public Sandbox {
 protected:
  std::string verdict_on(std::string_view compiler, std::string_view body) {
    write("p.c", fmt::format("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                             "int main(int count, char **words) {{ {} }}\n",
                             body));
    sh(fmt::format(R"({0} -DDATE='"2024-03-01"' p.c -o a; {0} -DDATE='"2025-09-15"' p.c -o b)", compiler));
    return verdict("a b");
  }
};

TEST_F(StringUses, DecideWhetherItMatters) {
  for (const char* compiler : {"gcc -O0", "gcc -O2 -s", "clang-19 -O2", "gcc -O2 -no-pie -fno-pie"}) {
    SCOPED_TRACE(compiler);
    EXPECT_EQ(verdict_on(compiler, R"(return puts("built on " DATE);)"), "noise-only: timestamp");
    EXPECT_EQ(verdict_on(compiler, R"(return printf("%s, built on %s\n", words[0], DATE);)"), "noise-only: timestamp");
    EXPECT_EQ(verdict_on(compiler, R"(return printf("%s ends on %s\n", words[0], DATE);)"), "unproven: timestamp");
    EXPECT_EQ(verdict_on(compiler, R"(return strcmp(words[1], "built on " DATE);)"), "unproven: timestamp");
    EXPECT_EQ(verdict_on(compiler, R"(return system("purge --before " DATE);)"), "real-change: content");
    EXPECT_EQ(verdict_on(compiler, R"(return fopen("/etc/rules-" DATE, "r") != 0;)"), "real-change: content");
  }
}

TEST_F(StringUses, OfOneSideDoNotClearAStringOfTheOther) {
  write("p.c", "#include <stdio.h>\nint main(void) { return fprintf(stderr, FORMAT, VALUE); }\n");
  const auto build = [this](std::string_view name, std::string_view label, std::string_view value) {
    sh(fmt::format(R"(gcc -O1 -s -DFORMAT='"build user: {}=%s\n"' -DVALUE='"{}"' p.c -o {})", label, value, name));
  };
  build("a", "build-host", "alpha");
  build("b", "build-host", "gamma");
  build("c", "abcde-fghi", "gamma");
  EXPECT_THAT(verdict("a b"), testing::StartsWith("noise-only"));
  for (const char* sides : {"a c", "c a"}) EXPECT_THAT(verdict(sides), testing::StartsWith("real-change"));
}

TEST_F(StringUses, OneThatWasNotFollowedIsNotCleared) {
  const auto explained = [this](int uses) {
    std::string body;
    for (int i = 0; i < uses; ++i) body += R"(puts("built on " DATE);)";
    // Code that changes and moves makes the search a short one.
    EXPECT_THAT(verdict_on("gcc -O1", body + "return DATE[3] == '5' ? rand() + getchar() : 0;"), HasSubstr("code"));
    return run("diffcause --explain a b").out;
  };
  EXPECT_THAT(explained(30), HasSubstr("(strings in .rodata) [harmless: recorded]"));
  EXPECT_THAT(explained(3000), testing::AllOf(HasSubstr("(strings in .rodata) [unproven]"),
                                              HasSubstr("too many uses of changed strings")));
}

TEST_F(StringUses, TheGravestCountsAndIsNamed) {
  EXPECT_EQ(verdict_on("gcc -O1", R"(printf("built on %s\n", DATE); return strcmp(words[1], DATE);)"),
            "unproven: timestamp");
  EXPECT_THAT(run("diffcause --explain a b").out, HasSubstr("Why: the string is passed to strcmp in main."));
}

}  // namespace
}  // namespace diffcause
