// What is packed into a function comes out again as it went in.

#include "compare/code/function.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <tuple>

#include "compare/code/instructions.h"

namespace diffcause {
namespace {

auto fields_of(const Reference& reference) {
  return std::tuple(reference.offset, reference.use, reference.mask, reference.target, reference.fixup);
}

TEST(Function, GivesBackItsInstructionsAndReferences) {
  std::mt19937_64 random(3);
  const Fixup fixup;
  for (int round = 0; round < 300; ++round) {
    const std::string bytes(1 + random() % 300, '\xff');
    Function function{.address = random(), .bytes = bytes};
    function.references = References(function.address, 0);
    std::vector<std::uint32_t> starts;
    std::vector<std::vector<Reference>> references;
    for (std::uint32_t offset = 0; offset < bytes.size(); ++offset) {
      if (offset == 0 || random() % 4 == 0) {
        starts.push_back(offset);
        references.emplace_back();
      }
      while (random() % 5 == 0) {
        // Masks and distances of every width, so that some fit the packed form and some just miss it.
        Reference reference{offset, static_cast<Operand::Use>(random() % 5), random() >> random() % 64,
                            function.address + (static_cast<std::int64_t>(random()) >> random() % 64)};
        if (random() % 8 == 0) reference.fixup = &fixup;
        if (random() % 8 == 0) reference.target.reset();
        function.references.add(references.back().emplace_back(reference));
      }
    }
    function.starts = Starts(starts);

    ASSERT_EQ(function.starts.list(), starts);
    const Instructions code(function);
    for (std::size_t i = 0; i < starts.size(); ++i) {
      ASSERT_TRUE(std::ranges::equal(code.references(i), references[i], {}, fields_of, fields_of)) << round;
      for (std::size_t offset = code.start(i); offset < code.start(i + 1); ++offset) {
        ASSERT_EQ(code.index_at(offset), i);
        ASSERT_EQ(function.starts.has(offset), offset == starts[i]);
      }
    }
  }
}

TEST(Function, EqualHashesDoNotMakeEqualShapes) {
  EXPECT_FALSE(have_same_shape({.bytes = "\x90", .shape_hash = 1}, {.bytes = "\xcc", .shape_hash = 1}));
}

}  // namespace
}  // namespace diffcause
