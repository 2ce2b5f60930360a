#include "explain/judge.h"

#include <algorithm>
#include <span>

#include "explain/rules/build_path.h"
#include "explain/rules/derived.h"
#include "explain/rules/environment.h"
#include "explain/rules/locale.h"
#include "explain/rules/members.h"
#include "explain/rules/times.h"
#include "explain/settle.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

// Once a file has this many strings that no rule claims, it is plainly another version, and the rest are not searched.
constexpr std::size_t most_unexplained = 200;

/// For the kinds that say it all.
std::optional<Finding> finding_for(Kind kind) {
  switch (kind) {
    case Kind::code: return real(Cause::code);
    case Kind::owner: return real(Cause::ownership);
    case Kind::toolchain: return Finding{Cause::toolchain};
    case Kind::build_flags: return Finding{Cause::build_flags};
    case Kind::build_time: return Finding{Cause::timestamp};
    case Kind::build_path: return Finding{Cause::build_path};
    case Kind::build_host: return Finding{Cause::build_host};
    case Kind::random: return Finding{Cause::randomness};
    case Kind::member_time: return Finding{Cause::archive_mtime};
    case Kind::builder: return Finding{Cause::ownership};
    case Kind::umask: return Finding{Cause::permissions};
    case Kind::linking: return real(Cause::build_flags);
    case Kind::installed_size: return Finding{Consequence::size};
    case Kind::member_order: return Finding{Cause::file_order};

    case Kind::signature: return Finding{Cause::signature};
    case Kind::compression: return Finding{Cause::compression};
    case Kind::serialization: return Finding{Cause::serialization};
    case Kind::debug_info: return Finding{Consequence::debug_info};
    case Kind::build_id: return Finding{Consequence::build_id};
    case Kind::debug_link: return Finding{Consequence::debug_link};
    case Kind::checksum: return Finding{Consequence::checksum};
    case Kind::size: return Finding{Consequence::size};
    case Kind::offset: return Finding{Consequence::offset};
    // A digest is left unchecked only by a time-out or a limit, which the verdict knows of.
    case Kind::digest:
    case Kind::echo: return std::nullopt;
    default: return real(Cause::content);
  }
}

class FileJudge {
 public:
  FileJudge(const ChangedFile& file, const SpanRules& rules, const Umask& umask)
      : file_(file), rules_(rules), umask_(umask), result_{&file} {}

  JudgedFile run() {
    for (auto first = file_.changes.begin(); first != file_.changes.end();) {
      const auto last = std::find_if(first, file_.changes.end(),
                                     [first](const Located& change) { return change.node != first->node; });
      judge_node({first, last});
      first = last;
    }
    return std::move(result_);
  }

 private:
  void judge_node(std::span<const Located> changes) {
    std::vector<Judged> found;
    for (const Located& change : changes) {
      for (const Finding& finding : judge(change))
        found.push_back({&change, {finding.what, finding.harmless && change.fact.objection.why.empty()}});
    }
    const auto is_content = [](const Judged& judged) { return judged.finding.is(Cause::content); };
    const Difference& node = *changes.front().node;
    if (node.is_hint) {
      std::erase_if(found, [](const Judged& judged) { return !judged.finding.harmless; });
    } else if (std::ranges::any_of(found, is_content)) {
      // Any edit leaves some lines, such as braces, in other places.
      std::erase_if(found, [](const Judged& judged) {
        return judged.change->fact.kind == Kind::significant_order && judged.change->fact.name.empty();
      });
      if (is_translation(node, file_)) found = {{&changes.front(), {Cause::locale}}};
    }
    result_.findings.insert(result_.findings.end(), found.begin(), found.end());
  }

  std::vector<Finding> judge(const Located& change) {
    const Change& fact = change.fact;
    switch (fact.kind) {
      case Kind::text: return judge_text(fact);
      case Kind::member_name: return judge_name(fact);
      case Kind::presence: return {judge_presence(fact, file_)};
      case Kind::mode: return {real(Cause::permissions)};
      case Kind::significant_order:
        return {fact.name.empty() ? judge_line_order(*change.node, file_)
                                  : real(fact.name == "order" ? Cause::file_order : Cause::content_order)};
      case Kind::content_order:
        // Node takes the first of a package's exports that fits.
        return {{Cause::content_order, file_.name != "package.json"}};
      case Kind::encoding: return judge_encoding(fact);
      default: break;
    }
    const std::optional<Finding> finding = finding_for(fact.kind);
    return finding ? std::vector{*finding} : std::vector<Finding>();
  }

  std::vector<Finding> judge_text(const Change& fact) {
    if (!fact.left || !fact.right || fact.left == fact.right || unexplained_ > most_unexplained)
      return {real(Cause::content)};
    std::vector<Finding> findings = explain_spans(fact, file_, rules_);
    if (std::ranges::all_of(findings, &Finding::harmless)) return findings;
    ++unexplained_;
    const std::optional<Finding> order = judge_item_order(fact, file_);
    return order ? std::vector{*order} : findings;
  }

  std::vector<Finding> judge_name(const Change& fact) {
    std::vector<Finding> findings = judge_text(fact);
    // A program looks for a file by its name, wherever a date or a host in that may come from.
    const auto is_derived = [](const Finding& finding) {
      return !finding.is_cause() || finding.is(Cause::build_path) || finding.is(Cause::randomness);
    };
    if (std::ranges::all_of(findings, is_derived)) return findings;
    return {real(Cause::added_or_removed)};
  }

  /// ASCII turns into another encoding by gaining a character, which is judged where it stands.
  [[nodiscard]] std::vector<Finding> judge_encoding(const Change& fact) const {
    if (fact.left == "us-ascii\n" ? fact.right == "utf-8\n" : fact.left == "utf-8\n" && fact.right == "us-ascii\n")
      return {};
    return {file_.is_documentation() ? Finding{Cause::locale} : real(Cause::content)};
  }

  const ChangedFile& file_;
  const SpanRules& rules_;
  const Umask& umask_;
  JudgedFile result_;
  std::size_t unexplained_ = 0;
};

}  // namespace

bool JudgedFile::has(std::variant<Cause, Consequence> what) const {
  return std::ranges::any_of(findings, [what](const Judged& judged) { return judged.finding.is(what); });
}

std::vector<JudgedFile> judge(const std::deque<ChangedFile>& files) {
  const SpanRules rules{
      {BuildPaths(files), DerivedValues(files)},
      {Times(files), match_toolchain, match_build_host, match_build_flags, match_randomness, match_locale}};
  const Umask umask(files);
  std::vector<JudgedFile> judged(files.size());
  for_each_index(files.size(), [&](std::size_t i) { judged[i] = FileJudge(files[i], rules, umask).run(); });
  settle(judged);
  return judged;
}

}  // namespace diffcause
