// Read-only data holds strings and numbers side by side, and a number can read as a string or as a table of distances.

#include <fmt/format.h>

#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::StartsWith;

class ConstantPool : public Sandbox {
 protected:
  /// The folder is only printed, so a longer one does nothing but move the constants.
  void build(std::string_view name, std::string_view folder, std::string_view options) const {
    sh(fmt::format(R"(gcc -O2 -DFOLDER='"/build/{}/p-1.0"' {} p.c -o {})", folder, options, name));
  }
};

TEST_F(ConstantPool, AnotherNumberOfThePoolIsARealChangeAlthoughBothStartWithANul) {
  write("p.c", R"(#include <stdio.h>
__attribute__((noinline)) double f(double x) { return ((x * FIRST + SECOND) * 3.0 + 100.0) * 7.0; }
__attribute__((noinline)) double g(double x) { return x * FACTOR; }
int main(int count) { fprintf(stderr, "built in %s\n", FOLDER); printf("%f %f\n", f(count), g(count)); })");
  for (const std::string options : {"-DFIRST=0.5 -DSECOND=2.5", "-DFIRST=0.1 -DSECOND=0.3 -s"}) {
    SCOPED_TRACE(options);
    build("a", "first", options + " -DFACTOR=3.0");
    build("b", "second-and-a-good-deal-longer", options + " -DFACTOR=3.0");
    build("c", "second-and-a-good-deal-longer", options + " -DFACTOR=100.0");
    ASSERT_NE(sh("./a"), sh("./c"));
    EXPECT_EQ(verdict("a b"), "noise-only: build-path");
    EXPECT_THAT(verdict("a c"), StartsWith("real-change"));
    EXPECT_THAT(verdict("c a"), StartsWith("real-change"));
  }
}

TEST_F(ConstantPool, TheEmptyStringMayEndAnotherStringOnEachSide) {
  write("p.c", R"(#include <stdio.h>
const char *volatile none = "";
int main(void) { fputs(none, stdout); fputs("a", stdout); fprintf(stderr, "built in %s", FOLDER); })");
  for (const std::string options : {"-s", "-s -fuse-ld=lld -Wl,-O2"}) {
    build("a", "first", options);
    build("b", "second-and-a-good-deal-longer", options);
    EXPECT_EQ(verdict("a b"), "noise-only: build-path") << options;
  }
}

}  // namespace
}  // namespace diffcause
