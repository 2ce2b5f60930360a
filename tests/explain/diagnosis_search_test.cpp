#include <gmock/gmock.h>

#include <random>
#include <set>

#include "catalogue/catalogue.h"

namespace diffcause {
namespace {

struct Choices {
  std::string_view Situation::* field;
  std::vector<std::string_view> texts;
};

TEST(DiagnosisSearch, FindsWhatAFreshSearchDoesWhateverCameBefore) {
  const std::vector<Choices> all = {
      {&Situation::format, {"tar", "zip", "gzip", "ar", "elf", "pyc", "text"}},
      {&Situation::within, {"", "deb tar", "rpm cpio", "zip"}},
      {&Situation::file, {"data.tar", "libx.a", "x.jar", "x.whl", "x.1.gz"}},
      {&Situation::member, {"", "a.class", "META-INF/MANIFEST.MF"}},
      {&Situation::key, {"", "mtime", "mode", "user"}},
      {&Situation::relation, {"", "umask", "hours"}},
  };
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  std::set<const Diagnosis*> found;
  for (const auto& [cause, family] : catalogue().diagnoses) {
    DiagnosisSearch search(cause);
    Sides<Situation> sides;
    for (int step = 0; step < 2000; ++step) {
      // Now and then one side changes alone, which must wake a diagnosis too.
      const auto& [field, texts] = all[random() % all.size()];
      const std::string_view text = texts[random() % texts.size()];
      const auto which = random() % 8;
      if (which != 0) sides.left.*field = text;
      if (which != 1) sides.right.*field = text;
      const Diagnosis& expected = diagnose(cause, sides);
      ASSERT_EQ(search.first_to_fit(sides), &expected) << expected.id;
      found.insert(&expected);
    }
  }
  EXPECT_GT(found.size(), catalogue().diagnoses.size() + 10);
}

}  // namespace
}  // namespace diffcause
