#include "io/matches.h"

#include <gtest/gtest.h>

namespace diffcause {
namespace {

TEST(Matches, AreFoundFromLeftToRight) {
  EXPECT_EQ(all_matches(Regex(R"(\d+)"), "12 May 2024"), (std::vector<std::string_view>{"12", "2024"}));
}

TEST(Matches, AreTriedNoLaterThanAskedHoweverOftenAPatternIsUsed) {
  const Regex number(R"(\d+)");
  for (int use = 0; use < 100; ++use) {
    ASSERT_EQ(number.find("May 2024", 0, 4), "2024");
    ASSERT_EQ(number.find("May 2024", 0, 3), std::nullopt);
    ASSERT_EQ(number.find("May 2024", 5), "024");
  }
}

TEST(Matches, InAShortTextAreFoundHoweverMuchStackTheyTake) {
  const Regex nested(std::string(20, '(') + "a|b" + std::string(20, ')') + "+1");
  for (int use = 0; use < 100; ++use) ASSERT_TRUE(nested.found_in(std::string(245, 'a') + "1")) << use;
}

TEST(Matches, AreReplacedLiterally) { EXPECT_EQ(replace_matches(Regex("b+"), "abbcb", "$0"), "a$0c$0"); }

TEST(Matches, OfAnEmptyStringComeOnceInEachPlace) { EXPECT_EQ(replace_matches(Regex("x*"), "abxd", "-"), "-a-b--d-"); }

TEST(Matches, OfAnAnchorComeOnlyAtTheStart) { EXPECT_EQ(replace_matches(Regex("^a"), "aaa", "-"), "-aa"); }

}  // namespace
}  // namespace diffcause
