#include "formats/code/x86_layout.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "formats/code/scan.h"
#include "io/text.h"

namespace diffcause {
namespace {

// Every opcode and ModRM byte after each of the usual prefixes, with random bytes after those and cut at random.
TEST(X86Layouts, TheTableAgreesWithZydis) {
  const ZydisDecoder decoder = x86_decoder(true);
  std::mt19937 random(1);
  std::size_t common = 0;
  for (const std::string prefix : {"", "\x66", "\x64", "\x66\x2e", "\x41", "\x48", "\x66\x4f", "\x65\x46"}) {
    for (unsigned head = 0; head < 2 * 0x10000; ++head) {
      std::vector<unsigned char> bytes(prefix.begin(), prefix.end());
      if (head >= 0x10000) bytes.push_back(0x0f);
      bytes.insert(bytes.end(), {static_cast<unsigned char>(head >> 8U), static_cast<unsigned char>(head)});
      std::generate_n(std::back_inserter(bytes), random() % 4 == 0 ? random() % 10 : 14, std::ref(random));
      const X86Layout layout = common_layout(bytes);
      if (layout.length == 0) continue;
      ++common;
      ASSERT_TRUE(layout == decoded_layout(decoder, bytes)) << to_hex(std::string(bytes.begin(), bytes.end()));
    }
  }
  EXPECT_GT(common, 300'000);
}

TEST(X86Layouts, GiveTheScannerTheTargetsThatTheInstructionsSpell) {
  using namespace std::string_literals;
  const Program program{.machine = Machine::x86};
  const Bytes code(
      "\xe8\x00\x01\x00\x00"                      // call 0x1105
      "\x48\x8d\x3d\xf0\xff\xff\xff"              // lea 0xffc(%rip), %rdi
      "\xc7\x05\x00\x20\x00\x00\x07\x00\x00\x00"  // movl $7, 0x3016(%rip)
      "\xc5\xfe\x6f\x05\x00\x30\x00\x00"          // vmovdqu 0x401e(%rip), %ymm0
      "\x74\x80"s);                               // je 0xfa0
  std::vector<std::uint64_t> targets;
  for (const Operand& operand : scan({program, code, 0x1000}).operands) targets.push_back(operand.target);
  EXPECT_EQ(targets, (std::vector<std::uint64_t>{0x1105, 0xffc, 0x3016, 0x401e, 0xfa0}));
}

}  // namespace
}  // namespace diffcause
