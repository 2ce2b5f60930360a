// Two ways in which a reference can change while every byte seems only to have moved.

#include <fmt/format.h>

#include "support/sandbox.h"

namespace diffcause {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Doubts : public Sandbox {
 protected:
  /// A stripped x86-64 program of these functions, with 64 bytes of zeros.
  void link(std::string_view name, std::string_view functions) const {
    write("p.s", fmt::format(".macro function name, body:vararg\n.p2align 4\n\\name: .cfi_startproc\n\\body\nret\n"
                             ".cfi_endproc\n.endm\n{}\n.globl _start\n_start: .cfi_startproc\ncall f\ncall g\n"
                             "lea zeros(%rip), %rsi\nlea zeros+48(%rip), %rdi\nret\n.cfi_endproc\n"
                             ".bss\n.p2align 4\nzeros: .zero 64\n",
                             functions));
    sh(fmt::format("clang-19 --target=x86_64-linux -fuse-ld=lld -nostdlib -static-pie -s -Wl,--build-id=none p.s -o {}",
                   name));
  }
};

TEST_F(Doubts, AReferenceThatMovesAmongZerosIsNoPadding) {
  link("a", "function f, lea zeros+16(%rip), %rax\nfunction g, mov $1, %eax");
  link("b", "function g, mov $1, %eax\nfunction f, lea zeros+16(%rip), %rax");
  link("c", "function g, mov $1, %eax\nfunction f, lea zeros+20(%rip), %rax");
  EXPECT_EQ(verdict("a b"), "noise-only: content-order");
  EXPECT_THAT(verdict("a c"), testing::Not(StartsWith("noise-only")));
}

TEST_F(Doubts, AnAlignmentThatIsNoPowerOfTwoDoesNotFollowFromTheOrder) {
  link("a", "function f, mov $2, %eax\nfunction g, mov $1, %eax");
  link("b", "function g, mov $1, %eax\nfunction f, mov $2, %eax");
  // The address of the code is made a multiple of the alignment.
  write("align.py", R"(
import struct
image = bytearray(open('b', 'rb').read())
for header in range(struct.unpack_from('<Q', image, 40)[0], len(image), 64):
    flags, address = struct.unpack_from('<QQ', image, header + 8)
    if flags & 4:
        assert address & (address - 1)
        struct.pack_into('<Q', image, header + 48, address)
open('c', 'wb').write(image)
)");
  sh("python3 align.py");
  EXPECT_EQ(verdict("a b"), "noise-only: content-order");
  EXPECT_THAT(verdict("a c"), StartsWith("real-change"));
}

TEST_F(Doubts, AFunctionThatMovesMustBeReadInFull) {
  link("a", "function f, .byte 6, 6, 6, 6\nfunction g, mov $1, %eax");
  link("b", "function g, mov $1, %eax\nfunction f, .byte 6, 6, 6, 6");
  EXPECT_THAT(verdict("a b"), StartsWith("unproven"));
  EXPECT_THAT(run("diffcause --explain a b").out, HasSubstr("not all of its addresses could be read"));
}

}  // namespace
}  // namespace diffcause
