// Each change that is not harmless goes to exactly one taker: the members, a topic, a program, or else the plain lines
// of its file. So whatever no rule knows is still shown, and whatever is not shown is counted as folded.

#include "review/review.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.h"
#include "model/wording.h"
#include "review/fields.h"
#include "review/hunks.h"
#include "review/members.h"
#include "review/npm.h"
#include "review/programs.h"

namespace diffcause {
namespace review {
namespace {

constexpr std::size_t context_lines = 2;
constexpr std::size_t longest_written_line = 1000;

/// The gravest mark of each change that has a cause.
class Marks {
 public:
  const Mark* of(const Located& at) {
    if (at.node != node_) {
      node_ = at.node;
      gravest_.assign(node_->changes.size(), nullptr);
      for (const Mark& mark : node_->marks) {
        const Mark*& best = gravest_.at(mark.change);
        if (std::holds_alternative<Cause>(mark.finding) && (best == nullptr || best->standing < mark.standing))
          best = &mark;
      }
    }
    return gravest_.at(at.index);
  }

 private:
  const Difference* node_ = nullptr;
  std::vector<const Mark*> gravest_;
};

std::optional<Sides<std::string>> versions_of(const std::deque<ChangedFile>& files, const Explanation& explanation) {
  for (const DiagnosisReport& report : explanation.diagnoses) {
    if (report.diagnosis->id != "package-version" || report.versions.empty()) continue;
    const Version& version = report.versions.front().version;
    return Sides<std::string>{version.left, version.right};
  }
  // A release of sources has its version in the name of its top folder.
  static const Regex version(R"(^[^/]+?[-_]v?\K\d+\.\d[^/]*(?=/\z))");
  for (const ChangedFile& file : files) {
    for (const Located& at : file.inside.left.empty() ? file.changes : std::vector<Located>()) {
      const Change& change = at.change();
      if (change.name != "top folder" || !change.left || !change.right) continue;
      Sides<std::string> found{std::string(version.find(*change.left).value_or("")),
                               std::string(version.find(*change.right).value_or(""))};
      if (!found.left.empty() && !found.right.empty() && found.left != found.right) return found;
    }
  }
  return std::nullopt;
}

bool do_only_records_differ(const std::deque<ChangedFile>& files) {
  Marks marks;
  bool records_differ = false;
  for (const ChangedFile& file : files) {
    if (!file.gaps.empty()) return false;
    for (const Located& at : file.changes) {
      const Mark* mark = marks.of(at);
      const Change& change = at.change();
      const bool is_header = file.node->format == "rpm" && change.member.empty() && file.parent == nullptr;
      const bool is_of_record = is_header ? topic_of_change(file, at) != Topic::installation
                                          : is_record(file.full_name_for(change.member), file) ||
                                                (change.name == "name" && is_layer(change.member, file));
      const bool is_harmless = mark == nullptr || mark->standing == Standing::harmless;
      const bool is_packing = file.inside.left.empty() && is_harmless && topic_of_change(file, at) != Topic::access;
      if (!is_of_record && !is_packing) return false;
      records_differ = records_differ || (is_of_record && !is_harmless);
    }
  }
  return records_differ;
}

bool is_minified(const ChangedFile& file) {
  static const Regex script(R"(\.(?:[cm]?js|css)\z)");
  return script.found_in(file.full_names.right) && std::ranges::any_of(file.changes, [](const Located& at) {
           return at.change().right && at.change().right->size() > longest_written_line;
         });
}

const Portrait* own_portrait(const std::vector<Portrait>& portraits) {
  const bool has_one = !portraits.empty() && portraits.back().name.empty() && !portraits.back().is_cut;
  return has_one ? &portraits.back() : nullptr;
}

class Reviewer {
 public:
  Reviewer(const std::deque<ChangedFile>& files, const Explanation& explanation, Review& review)
      : files_(files), explanation_(explanation), digest_(review) {}

  void run() {
    std::multimap<Rank, const ChangedFile*> ranked;
    for (const ChangedFile& file : files_) {
      note_hooks(file);
      const Rank rank = rank_of(file.full_names.right, file);
      ranked.emplace(is_minified(file) ? std::max(rank, Rank::bundle) : rank, &file);
    }
    for (const auto& [rank, file] : ranked) add_file(*file, rank);
    members_.finish();
    add_recorded_versions();
    for (const ConsequenceReport& report : explanation_.consequences)
      digest_.fold("Follows from the rest", "place", count_of(report.count, noun_for(report.what)), report.count);
    digest_.finish();
  }

 private:
  void note_hooks(const ChangedFile& file) {
    for (const Portrait& portrait : file.node->portraits.right) {
      const std::string name =
          portrait.name.empty() ? file.full_names.right : file.inside.right + std::string(without_dot(portrait.name));
      if (base_name(name) != "package.json") continue;
      for (std::string& hooked : files_run_by_npm(portrait.text, name)) hooked_.insert(std::move(hooked));
    }
  }

  void add_file(const ChangedFile& file, Rank rank) {
    const Subject subject{file.path, file.full_names.right, rank};
    std::vector<Located> changes = without_harmless(file);
    members_.take(file, changes);
    std::erase_if(changes, [&](const Located& at) { return add_field(file, subject, at); });
    const Sides<const Portrait*> texts{own_portrait(file.node->portraits.left),
                                       own_portrait(file.node->portraits.right)};
    if (texts.left != nullptr && texts.right != nullptr &&
        review_npm_manifest({texts.left->text, texts.right->text}, subject, digest_))
      std::erase_if(changes, [](const Located& at) { return at.change().kind == Kind::text; });
    if (file.is_compiled()) review_program(subject, changes, digest_);

    const std::string& name = subject.name;
    const Topic topic = hooked_.contains(name) ? Topic::installation
                        : rank == Rank::record ? Topic::code
                                               : topic_of_file(name, file.node->format, file).value_or(Topic::code);
    constexpr auto ranks =
        std::to_array<std::string_view>({"", "bundle", "source map", "test", "document", "record of the packaging"});
    const std::string what(topic != Topic::code ? ""
                           : is_minified(file)  ? "minified"
                                                : ranks.at(static_cast<std::size_t>(rank)));
    for (auto first = changes.begin(); first != changes.end();) {
      const auto last =
          std::find_if(first, changes.end(), [first](const Located& at) { return at.node != first->node; });
      Lines lines = lines_of_node(file, {first, last}, subject, topic);
      if (!lines.empty()) digest_.add(topic, subject, what, rank == Rank::map ? Lines() : std::move(lines));
      first = last;
    }
  }

  std::vector<Located> without_harmless(const ChangedFile& file) {
    std::vector<Located> changes;
    harmless_lines_.clear();
    for (const Located& at : file.changes) {
      const Mark* mark = marks_.of(at);
      if (mark != nullptr && mark->standing != Standing::harmless) {
        changes.push_back(at);
        continue;
      }
      if (mark != nullptr) digest_.fold("Harmless", "place", name_of(std::get<Cause>(mark->finding)), 1);
      const Sides<Site>& sites = at.change().sites;
      if (at.change().kind != Kind::text || at.node->marks.empty()) continue;
      if (sites.left.unit == Site::Unit::line) harmless_lines_[at.node].left.insert(sites.left.position);
      if (sites.right.unit == Site::Unit::line) harmless_lines_[at.node].right.insert(sites.right.position);
    }
    return changes;
  }

  /// A change of a member's header, or a field that has a topic of its own.
  bool add_field(const ChangedFile& file, const Subject& subject, const Located& at) {
    const Change& change = at.change();
    const std::optional<Topic> topic = topic_of_change(file, at);
    if (!topic && change.member.empty()) return false;
    const std::string name = change.member.empty() ? subject.name : file.full_name_for(change.member);
    digest_.add(topic.value_or(Topic::code), {file.path, name, rank_of(name, file)}, "", field_lines(change));
    return true;
  }

  Lines lines_of_node(const ChangedFile& file, std::span<const Located> changes, const Subject& subject, Topic topic) {
    const Difference& node = *changes.front().node;
    const auto is_field = [](const Located& at) { return !at.change().name.empty(); };
    Lines lines;
    if (node.rows != Difference::Rows::lines) {
      lines.push_back(fmt::format("@bytes differ in {}", count_of(changes.size(), "place")));
    } else if (!node.diff.empty() && !std::ranges::all_of(changes, is_field)) {
      const Excerpting how{context_lines, topic == Topic::code, std::move(harmless_lines_[&node])};
      lines = excerpt_of(node.diff.view(), how, subject, digest_).lines;
    } else {
      for (const Located& at : changes) {
        const Change& change = at.change();
        if (digest_.differ_only_in_version(change.left.value_or(""), change.right.value_or(""))) {
          digest_.fold(Folded::version, subject.name);
        } else {
          std::ranges::move(field_lines(change), std::back_inserter(lines));
        }
      }
    }
    if (!lines.empty() && &node != file.node && node.left_title != "Pretty-printed")
      lines.insert(lines.begin(), line_of('@', node.name.empty() ? node.left_title : node.name));
    return lines;
  }

  /// Programs tell of their compilers and of what was linked into them in strings, which the explanation has read.
  void add_recorded_versions() {
    const auto is_listed = [](const Located& at) { return at.change().kind == Kind::dependency; };
    std::map<Path, bool> programs;
    for (const ChangedFile& file : files_) {
      if (file.is_compiled()) programs.emplace(file.path, std::ranges::any_of(file.changes, is_listed));
    }
    for (const DiagnosisReport& report : explanation_.diagnoses) {
      const bool is_tool = report.diagnosis->cause == Cause::toolchain;
      for (const auto& [version, path, file] : report.versions) {
        const auto program = programs.find(path);
        if (program == programs.end() || (!is_tool && program->second)) continue;
        const auto side = [](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text); };
        digest_.add(Topic::dependencies, {path, file}, is_tool ? "built with" : "linked in",
                    value_lines(version.name, side(version.left), side(version.right)));
      }
    }
  }

  const std::deque<ChangedFile>& files_;
  const Explanation& explanation_;
  Digest digest_;
  std::set<std::string, std::less<>> hooked_;
  MemberReview members_{hooked_, digest_};
  Marks marks_;
  std::map<const Difference*, Sides<std::set<std::uint64_t>>> harmless_lines_;  ///< of the file in hand
};

}  // namespace
}  // namespace review

Regex texts_for_review() { return Regex(R"((?:^|/)package\.json\z)"); }

Review review_of(Difference& root, const Explanation& explanation, bool is_asked) {
  if (explanation.verdict != Verdict::real_change && !is_asked) return {};
  const std::deque<ChangedFile> files = changed_files(root);
  Review result{review::versions_of(files, explanation), review::do_only_records_differ(files)};
  if (is_asked || result.versions) review::Reviewer(files, explanation, result).run();
  return result;
}

}  // namespace diffcause
