#include "formats/code/x86_layout.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <random>
#include <string>
#include <vector>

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

}  // namespace
}  // namespace diffcause
