// Each diagnosis must win its own examples, which shows that no other has come to disturb it.

#include "catalogue/catalogue.h"

#include <gmock/gmock.h>
#include <toml++/toml.h>

#include <map>
#include <set>

#include "support/catalogue_text.h"
#include "support/judged.h"
#include "support/sandbox.h"

namespace diffcause {
namespace {

using View = toml::node_view<const toml::node>;

std::string text(View view, std::string_view otherwise = "") { return view.value_or(std::string(otherwise)); }

/// The kind that a format gives to a field of this cause.
Kind kind_for(std::string_view cause) {
  const std::map<std::string_view, Kind> kinds = {{"code", Kind::code},
                                                  {"added-or-removed", Kind::presence},
                                                  {"permissions", Kind::umask},
                                                  {"toolchain", Kind::toolchain},
                                                  {"build-flags", Kind::build_flags},
                                                  {"build-path", Kind::build_path},
                                                  {"timestamp", Kind::build_time},
                                                  {"build-host", Kind::build_host},
                                                  {"locale", Kind::build_locale},
                                                  {"vcs-state", Kind::vcs_state},
                                                  {"dependency", Kind::dependency},
                                                  {"content", Kind::content},
                                                  {"randomness", Kind::random},
                                                  {"content-order", Kind::content_order},
                                                  {"file-order", Kind::member_order},
                                                  {"archive-mtime", Kind::member_time},
                                                  {"ownership", Kind::builder},
                                                  {"signature", Kind::signature},
                                                  {"compression", Kind::compression},
                                                  {"serialization", Kind::serialization},
                                                  {"debug-info-only", Kind::build_id}};
  return kinds.at(cause);
}

Explanation explain_example(View example, std::string_view cause) {
  if (!example["format"]) return explain_texts(text(example["file"]), text(example["left"]), text(example["right"]));
  Change change{.member = text(example["member"]),
                .name = text(example["key"]),
                .left = text(example["left"], "1"),
                .right = text(example["right"], "2")};
  if (const std::string use = text(example["use"]); use.empty()) {
    change.kind = change.name == "debug link" ? Kind::debug_link : kind_for(cause);
  } else {
    change.kind = Kind::text;
    change.sites.left.reading = used_as(static_cast<Use>(std::ranges::find(use_names, use) - use_names.begin()));
    change.sites.right = change.sites.left;
  }
  Difference root{.left_title = "package", .role = Difference::Role::file, .format = text(example["within"], "folder")};
  root.children.push_back({.left_title = text(example["file"], "file"),
                           .right_title = text(example["file"], "file"),
                           .role = Difference::Role::file,
                           .format = text(example["format"]),
                           .makers = {text(example["maker"]), text(example["maker"])},
                           .changes = {change}});
  return explain(root);
}

TEST(Catalogue, EachDiagnosisWinsItsExamples) {
  const toml::table document = toml::parse(catalogue_text());
  std::set<std::string> ids;
  for (const toml::node& node : *document["diagnosis"].as_array()) {
    const View entry(&node);
    const std::string id = text(entry["id"]);
    const std::string cause = text(entry["cause"]);
    SCOPED_TRACE(id);
    EXPECT_TRUE(ids.insert(id).second);
    ASSERT_TRUE(entry["example"].is_array());
    for (const toml::node& item : *entry["example"].as_array()) {
      const View example(&item);
      const Explanation explanation = explain_example(example, cause);
      EXPECT_EQ(standings_of(explanation), text(example["standing"], "harmless") + " " + cause);
      std::vector<std::string> found;
      found.reserve(explanation.diagnoses.size());
      for (const DiagnosisReport& report : explanation.diagnoses) found.push_back(report.diagnosis->id);
      EXPECT_THAT(found, testing::ElementsAre(id));
    }
  }
}

TEST(Catalogue, EachCauseHasADiagnosisOfLastResort) {
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    const Diagnosis& last = catalogue().diagnoses.at(static_cast<Cause>(cause)).back();
    EXPECT_EQ(last.id, cause_names.at(cause));
    EXPECT_TRUE(last.conditions.empty());
  }
}

TEST(Catalogue, WhatShowsAChangeHarmlessNamesTheUsesInWhichItIs) {
  for (const auto& [cause, family] : catalogue().diagnoses) {
    for (const Diagnosis& diagnosis : family) {
      if (diagnosis.shows != Diagnosis::Shows::idiom) continue;
      EXPECT_THAT(diagnosis.conditions,
                  testing::Contains(testing::Field(&Diagnosis::Condition::field, &Situation::use)))
          << diagnosis.id;
    }
  }
}

class CatalogueManual : public Sandbox {};

TEST_F(CatalogueManual, AFixCountsAsTriedOnlyWithAProof) {
  std::set<std::string> tried;
  std::set<std::string> proven;
  for (const auto& [cause, family] : catalogue().diagnoses) {
    for (const Diagnosis& diagnosis : family) {
      if (diagnosis.is_tried) tried.insert(diagnosis.id);
      EXPECT_TRUE(diagnosis.conditions.empty() || diagnosis.what.ends_with('.')) << diagnosis.id;
    }
  }
  for (const auto& proof : std::filesystem::directory_iterator(source_folder() / "tests/proofs"))
    proven.insert(proof.path().stem());
  EXPECT_THAT(tried, testing::ContainerEq(proven));
}

TEST_F(CatalogueManual, IsWhatTheProgramWrites) {
  EXPECT_TRUE(read((source_folder() / "docs/diagnoses.md").string()) == sh("diffcause --generate diagnoses"))
      << "Run: build/diffcause --generate diagnoses >docs/diagnoses.md";
}

TEST_F(CatalogueManual, OneEntryIsPrintedAndAMistakeGetsAHint) {
  EXPECT_THAT(sh("diffcause --diagnosis gzip-timestamp"),
              testing::AllOf(testing::HasSubstr("Cause:     timestamp"), testing::HasSubstr("gzip -n"),
                             testing::HasSubstr("Known by:  format: gzip")));
  EXPECT_THAT(sh("diffcause --diagnosis"), testing::ContainsRegex("\ngzip-timestamp +timestamp +gzip\n"));
  const Outcome mistake = run("diffcause --diagnosis GZIP-time");
  EXPECT_EQ(mistake.status, 2);
  EXPECT_THAT(mistake.err, testing::HasSubstr("did you mean gzip-timestamp"));
}

TEST(Catalogue, EveryPatternCompiles) {
  const auto compile = [](const Pattern& pattern) { EXPECT_NO_THROW(std::ignore = pattern.regex()); };
  const auto compile_lead = [&compile](const Diagnosis::Lead& lead) {
    for (const Pattern& pattern :
         {lead.file, lead.line, lead.output.value_or(lead.file), lead.value.value_or(lead.file)})
      compile(pattern);
  };
  for (const Shape& shape : catalogue().shapes) {
    compile(shape.pattern);
    compile(shape.unless.value_or(shape.pattern));
  }
  for (const auto& [cause, family] : catalogue().diagnoses) {
    for (const Diagnosis& diagnosis : family) {
      for (const Diagnosis::Condition& condition : diagnosis.conditions) compile(condition.pattern);
      std::ranges::for_each(diagnosis.leads, compile_lead);
    }
  }
  for (const auto& [cause, leads] : catalogue().leads) std::ranges::for_each(leads, compile_lead);
  for (const Rewrite& rewrite : catalogue().rewrites) {
    for (const Pattern& pattern : {rewrite.fixes, rewrite.file, rewrite.find}) compile(pattern);
  }
  for (const auto& [cause, subject] : catalogue().words.subjects) {
    for (const Banner& banner : subject.banners) {
      compile(banner.before);
      compile(banner.after.value_or(banner.before));
    }
  }
}

}  // namespace
}  // namespace diffcause
