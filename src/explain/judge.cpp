#include "explain/judge.h"

#include <algorithm>
#include <map>
#include <span>

#include "explain/accounts.h"
#include "explain/builds.h"
#include "explain/consequences.h"
#include "explain/edits.h"
#include "explain/placeholders.h"
#include "explain/signs.h"
#include "explain/situation.h"
#include "explain/spans.h"
#include "explain/translation.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

// A file with this many edited strings is plainly another version, and the rest of them are not searched for noise.
constexpr std::size_t most_edits = 200;

bool is_text(const Change& change) { return change.kind == Kind::text || change.kind == Kind::member_name; }

Sides<Names> names_of(const ChangedFile& file, const Evidence& evidence) {
  const bool is_made_by_build = file.is_compiled() || evidence.records_build_time(file);
  return {{file.names.left, is_made_by_build}, {file.names.right, is_made_by_build}};
}

class FileJudge {
 public:
  FileJudge(const ChangedFile& file, const Evidence& evidence, const Deadline& deadline)
      : file_(file), evidence_(evidence), deadline_(deadline), names_(names_of(file, evidence)) {}

  JudgedFile run() {
    JudgedFile result{&file_};
    result.claims.reserve(file_.changes.size());
    for (auto first = file_.changes.begin(); first != file_.changes.end();) {
      const auto last =
          std::find_if(first, file_.changes.end(), [first](const Located& at) { return at.node != first->node; });
      std::ranges::move(judge_node({first, last}), std::back_inserter(result.claims));
      first = last;
    }
    // Any edit leaves some lines, such as braces, in other places, and a new key changes the sequence of keys.
    if (std::ranges::find(result.claims, Finding(Cause::content), &Claim::finding) != result.claims.end()) {
      std::erase_if(result.claims, [](const Claim& claim) {
        return claim.is(Cause::content_order) && !is_text(claim.at.change()) && claim.at.change().name.empty();
      });
    }
    result.is_cut_short = is_cut_short_;
    return result;
  }

 private:
  std::vector<Claim> judge_node(std::span<const Located> changes) {
    std::vector<Claim> claims;
    for (const Located& at : changes) {
      for (Claim& claim : judge_change(at)) {
        hear_objection(claim);
        claims.push_back(std::move(claim));
      }
    }
    if (changes.front().node->is_hint) std::erase_if(claims, [](const Claim& claim) { return claim.is_real(); });
    const auto edit = std::ranges::find(claims, Finding(Cause::content), &Claim::finding);
    if (edit != claims.end() && is_translation(changes))
      return {claim_about(file_, edit->at, Cause::locale, unproven("the text is in another language"))};
    return claims;
  }

  std::vector<Claim> judge_change(const Located& at) {
    const Change& change = at.change();
    if (!is_text(change) || !change.left || !change.right || change.left == change.right || edits_ > most_edits) {
      std::optional<Claim> claim = rule_on_kind(file_, at);
      return claim ? std::vector{*std::move(claim)} : std::vector<Claim>();
    }
    std::vector<Claim> claims;
    try {
      if (!is_cut_short_) claims = explain_spans(file_, at, names_, evidence_, deadline_);
    } catch (const LimitReached&) {
      is_cut_short_ = true;
    }
    if (is_cut_short_) return {};
    if (claims.back().is(Cause::content)) {
      ++edits_;
      if (change.kind == Kind::member_name) claims.back().finding = Cause::added_or_removed;
    }
    return claims;
  }

  const ChangedFile& file_;
  const Evidence& evidence_;
  const Deadline& deadline_;
  const Sides<Names> names_;
  std::size_t edits_ = 0;
  bool is_cut_short_ = false;
};

/// Fields whose formats say what they are teach first. Then the texts are judged, and those that were not harmless are
/// judged once more with what the others taught.
std::vector<JudgedFile> judge_files(const std::deque<ChangedFile>& files, Evidence& evidence,
                                    const Deadline& deadline) {
  for (const ChangedFile& file : files) {
    for (const Located& at : file.changes) {
      if (is_text(at.change()) || at.change().objection.weight != Objection::Weight::none) continue;
      if (const std::optional<Claim> claim = rule_on_kind(file, at)) evidence.learn(*claim);
    }
  }
  std::vector<JudgedFile> judged(files.size());
  for_each_index(files.size(), [&](std::size_t i) { judged[i] = FileJudge(files[i], evidence, deadline).run(); });

  bool has_learned = false;
  for (const JudgedFile& file : judged) {
    for (const Claim& claim : file.claims)
      has_learned = (is_text(claim.at.change()) && evidence.learn(claim)) || has_learned;
  }
  const auto is_open = [](const Claim& claim) { return is_text(claim.at.change()) && !claim.is_harmless(); };
  for_each_index(has_learned ? files.size() : 0, [&](std::size_t i) {
    if (std::ranges::none_of(judged[i].claims, is_open)) return;
    JudgedFile again = FileJudge(files[i], evidence, deadline).run();
    // What was held real or unproven might have turned out harmless.
    if (again.is_cut_short) std::erase_if(judged[i].claims, is_open);
    judged[i] = again.is_cut_short ? JudgedFile{again.file, std::move(judged[i].claims), true} : std::move(again);
  });
  return judged;
}

void diagnose_fields(JudgedFile& file) {
  std::map<Cause, DiagnosisSearch> searches;
  for (Claim& claim : file.claims) {
    if (!claim.is_cause() || claim.diagnosis != nullptr) continue;
    const Cause cause = std::get<Cause>(claim.finding);
    claim.diagnosis = searches.try_emplace(cause, cause).first->second.first_to_fit(situations_of(claim, claim.values));
  }
}

}  // namespace

std::vector<JudgedFile> judge(std::deque<ChangedFile>& files, const Deadline& deadline) {
  const DigestIndex digests(*files.front().node);
  Evidence evidence(digests);
  std::vector<JudgedFile> judged = judge_files(files, evidence, deadline);
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!judged[i].is_cut_short) continue;
    files[i].gaps.push_back({Gap::Reason::limit, "Timeout exceeded; some of its changes were not judged."});
    files[i].node->note_gap(Gap::Reason::limit, files[i].gaps.back().why);
  }
  settle_placeholders(judged);
  read_signs(judged);
  for_each_index(judged.size(), [&judged](std::size_t i) { recognise_edits(judged[i]); });
  settle_builds(judged);
  trace_consequences(judged, digests);
  for_each_index(judged.size(), [&judged](std::size_t i) { diagnose_fields(judged[i]); });
  settle_accounts(judged);
  return judged;
}

}  // namespace diffcause
