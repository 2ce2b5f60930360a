#include "compare/members.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <iterator>
#include <numeric>
#include <utility>

#include "compare/content.h"
#include "compare/debug/build_ids.h"
#include "compare/failures.h"
#include "compare/files.h"
#include "compare/observer.h"
#include "compare/outcomes.h"
#include "compare/pairing.h"
#include "compare/portraits.h"
#include "compare/r_databases.h"
#include "compare/renames.h"
#include "compare/unpacking/hard_links.h"
#include "compare/unpacking/order.h"
#include "io/tasks.h"
#include "model/census.h"

namespace diffcause {
namespace {

// Pairs go to other threads in batches while reading goes on. At most two batches exist, which bounds the memory
// that they hold, and how many comparisons a waiting thread can start on top of each other.
constexpr std::uint64_t batch_bytes = 8 * mebibyte;
constexpr std::size_t batch_pairs = 256;

Fields fields_of(const std::function<Fields()>& fields) { return fields ? fields() : Fields(); }

bool headers_equal(const Member& left, const Member& right) {
  return left.header == right.header && left.listing == right.listing && left.name == right.name &&
         !change_of_link(left, right);
}

/// Two files on disk have their modes and owners among their metadata, and are counted with their whole tree.
bool are_counted(const Member& left, const Member& right) {
  return left.access && right.access && (left.path.empty() || right.path.empty());
}

/// With `--numeric-owner`, tar leaves out the names.
bool is_root_spelt_twice(const Change& change) {
  const auto is_root = [](const std::optional<std::string>& owner) { return owner == "0" || owner == "root (0)"; };
  return change.kind == Kind::owner && is_root(change.left) && is_root(change.right);
}

/// What two headers say differently, judged as far as the pair alone allows.
FieldChanges header_changes(const Member& left, const Member& right) {
  FieldChanges changes;
  changes.add(fields_of(left.fields), fields_of(right.fields), left.listing != right.listing, left.name);
  if (std::optional<Change> link = change_of_link(left, right)) changes.unshown.push_back(*std::move(link));
  const auto is_method = [](const Change& change) {
    return change.kind == Kind::compression && change.name == "method";
  };
  const bool has_other_method = std::ranges::any_of(changes.shown, is_method);
  for (std::vector<Change>* some : {&changes.shown, &changes.unshown}) {
    for (Change& change : *some) {
      // An archiver writes the header of a stored member in another way than that of a compressed one.
      if (has_other_method && change.kind == Kind::serialization) change.kind = Kind::compression;
      if (is_root_spelt_twice(change)) change.kind = Kind::serialization;
      if (left.access && right.access) {
        judge_alone(change, std::min(left.name, right.name), {*left.access, *right.access});
      } else if (change.kind == Kind::mode || change.kind == Kind::owner) {
        change.objection = certain("nothing ties it to the builder");
      }
    }
  }
  return changes;
}

class MemberComparison {
 public:
  MemberComparison(Description& left, Description& right, const RecordedDigests& digests, const Scope& scope)
      : pairing_(left, right, scope.workspace),
        streams_(left.next_member || right.next_member),
        unpacking_{&left.unpacking, &right.unpacking},
        census_(left.unpacking.keeps_owners || right.unpacking.keeps_owners),
        digests_(digests),
        scope_(scope) {}

  MemberResults run(Difference& container) {
    MemberResults results;
    results.read_to_end = survive(container, [this] {
      while (std::optional<Sides<Placed>> pair = pairing_.next()) {
        add(*std::move(pair));
        if (streams_) scope_.options.deadline.check();
      }
      add_unpaired();
    });
    if (!results.read_to_end) pairing_.forget_what_lies_ahead();
    survive(container, [this] {
      align_hard_links(links_);
      for (Sides<Placed>& pair : links_) schedule(std::move(pair));
      for (Sides<Placed>& pair : databases_.release()) schedule(std::move(pair));
      start_batch();
      tasks_.wait();
    });
    if (skipped_some_) survive(container, [this] { scope_.options.deadline.check(); });

    (has_listing_ ? results.changes.shown : results.changes.unshown) = std::move(moved_folders_);
    outcomes_.move_to(databases_, results, container);
    for (std::vector<Change>* changes : {&results.changes.shown, &results.changes.unshown}) {
      for (Change& change : *changes) census_.judge(change);
    }
    survive(container, [&] {
      if (std::optional<Change> order = order_.change(unpacking_))
        (has_listing_ ? results.changes.shown : results.changes.unshown).push_back(*std::move(order));
    });
    return results;
  }

 private:
  struct Job {
    std::size_t place = 0;
    std::optional<Member> left;
    std::optional<Member> right;
    Rename rename;

    [[nodiscard]] std::uint64_t size() const { return left ? left->bytes.size() : 0; }
  };

  void add(Sides<Placed>&& pair) {
    order_.add(pair);
    has_listing_ = !pair.left.member.listing.empty();
    count(pair.left.member, pair.right.member);
    if (databases_.hold(pair, streams_)) return;
    if (!disagree_as_links(pair.left.member, pair.right.member)) {
      schedule(std::move(pair));
      return;
    }
    for (Member* member : {&pair.left.member, &pair.right.member}) {
      if (streams_) member->bytes = scope_.workspace.set_aside(member->bytes);
    }
    links_.push_back(std::move(pair));
  }

  void count(const Member& left, const Member& right) {
    if (are_counted(left, right)) census_.count(std::min(left.name, right.name), *left.access, *right.access);
  }

  void schedule(Sides<Placed>&& pair) {
    Member& left = pair.left.member;
    Member& right = pair.right.member;
    bytes_since_batch_ += left.bytes.size();
    Observer* const observer = left.type == Member::Type::part ? nullptr : scope_.options.observer;
    if (observer != nullptr) observer->found(left);
    // As in diffoscope's report, each renamed file has a node. A new version would fill the report with those.
    if (has_other_top_ && left.type == Member::Type::file) {
      batch_.push_back(
          {pair.left.index, std::move(left), std::move(right), {.comment = "Paired below the top folder"}});
    } else if (!headers_equal(left, right) || !left.metadata.empty() || !is_known_equal(left, right)) {
      batch_.push_back({pair.left.index, std::move(left), std::move(right)});
    } else if (observer != nullptr) {
      observer->finished(left, "", {});
    }
    if (batch_.size() >= batch_pairs || (streams_ && bytes_since_batch_ >= batch_bytes)) start_batch();
  }

  /// Returns the top folders that it set aside.
  Sides<std::string> add_moved_folders(Sides<std::vector<Placed>>& unpaired) {
    if (unpaired.left.empty() || unpaired.right.empty() || scope_.options.fuzzy_threshold == 0) return {};
    MovedFolders moved = pair_moved_folders(order_.paths(), unpaired);
    has_other_top_ = moved.has_other_top;
    for (Sides<Placed>& pair : moved.pairs) add(std::move(pair));
    moved_folders_ = std::move(moved.changes);
    return std::move(moved.tops);
  }

  void add_unpaired() {
    Sides<std::vector<Placed>> unpaired = pairing_.take_unpaired();
    auto& [left, right] = unpaired;
    order_.add_unpaired(unpaired);
    const Sides<std::size_t> counts = pairing_.counts();
    if (counts.left == 1 && counts.right == 1 && !left.empty()) {
      count(left.front().member, right.front().member);
      batch_.push_back({0, std::move(left.front().member), std::move(right.front().member)});
      return;
    }
    std::vector<Rename> renames = find_renames(unpaired, add_moved_folders(unpaired), scope_);
    const std::size_t first_job = batch_.size();
    for (Placed& placed : left) batch_.push_back({.place = placed.index, .left = std::move(placed.member)});
    std::vector<bool> renamed(right.size());
    for (Rename& rename : renames) {
      Job& job = batch_[first_job + rename.left];
      job.right = std::move(right[rename.right].member);
      count(*job.left, *job.right);
      renamed[rename.right] = true;
      job.rename = std::move(rename);
    }
    for (std::size_t i = 0; i < right.size(); ++i) {
      if (!renamed[i]) batch_.push_back({.place = counts.left + right[i].index, .right = std::move(right[i].member)});
    }
  }

  void start_batch() {
    bytes_since_batch_ = 0;
    if (batch_.empty()) return;
    tasks_.wait();
    running_ = std::exchange(batch_, {});
    tasks_.run([this] {
      // Large ones start first, so that small ones can keep the other threads busy to the end.
      std::vector<std::size_t> order(running_.size());
      std::iota(order.begin(), order.end(), 0);
      std::uint64_t total = 0;
      for (const Job& job : running_) total += job.size();
      const std::uint64_t large = std::min(total, batch_bytes) / 4;
      std::ranges::stable_partition(order, [&](std::size_t i) { return running_[i].size() >= large; });
      for_each_index(order.size(), [&](std::size_t i) {
        Job job = std::move(running_[order[i]]);
        MemberOutcome outcome =
            job.left && job.right ? compare_pair(*job.left, *job.right, job.rename) : compare_alone(job);
        for (MemberDigest& digest : outcome.digests) digest.member = (job.left ? job.left : job.right)->name;
        outcomes_.add(job.place, std::move(outcome));
        // What was set aside on disk has been read for the last time.
        for (const std::optional<Member>* member : {&job.left, &job.right}) {
          if (*member) (*member)->bytes.release();
        }
      });
    });
  }

  RecordedDigests digests_of(const Member& member) const {
    if (member.type == Member::Type::payload)
      return {.of_itself = digests_.of_payload, .of_members = digests_.of_members};
    RecordedDigests digests = member.digests;
    digests.of_itself.insert(digests.of_itself.end(), digests_.of_members.begin(), digests_.of_members.end());
    return digests;
  }

  MemberOutcome compare_pair(Member& left, Member& right, const Rename& rename) {
    MemberOutcome outcome;
    // Only one side may record digests, as when only one jar is signed.
    left.digests = right.digests =
        digests_of(left.digests.of_itself.empty() && !right.digests.of_itself.empty() ? right : left);
    const bool renamed =
        left.name != right.name && left.type != Member::Type::payload && (left.key.empty() || left.key != right.key);
    FileResult result = compare_files(left, right, scope_);
    outcome.node = std::move(result.node);
    outcome.digests = std::move(result.digests);
    if (result.verdict == FileResult::Verdict::skipped) skipped_some_ = true;
    // Only the comparison itself may call two files identical. A hash can be made to collide.
    const bool identical = result.verdict == FileResult::Verdict::equal;
    if (outcome.node.empty() && !outcome.node.gaps.empty() && !renamed) {
      // Excluded: the listing still shows it.
      if (left.listing != right.listing) outcome.changes = header_changes(left, right);
      outcome.changes.unshown.clear();
      return outcome;
    }
    if (!rename.comment.empty() && (left.type == Member::Type::file || !identical)) {
      outcome.node.comments.push_back(identical ? "Files identical despite different names" : rename.comment);
    }

    survive(outcome.node, [&] {
      const bool listing_differs = left.listing != right.listing;
      if (renamed) {
        (listing_differs ? outcome.changes.shown : outcome.changes.unshown)
            .push_back({rename.kind, left.name, "name", left.name, right.name});
        if (outcome.digests.empty()) outcome.digests = digests_of_content(left, &MemberDigest::left, scope_.workspace);
        if (identical) {
          for (MemberDigest& digest : outcome.digests) digest.right = digest.left;
        }
      }
      if (!headers_equal(left, right)) outcome.changes.append(header_changes(left, right));
      if (identical && left.bytes != right.bytes) {
        outcome.changes.add(fields_of(left.packing), fields_of(right.packing), false,
                            left.type == Member::Type::payload ? "" : left.name);
      }
    });
    return outcome;
  }

  MemberOutcome compare_alone(Job& job) {
    Member& member = job.left ? *job.left : *job.right;
    MemberOutcome outcome;
    // A file on one side shows only in the listing, unless more is asked for. A part has no listing to show in.
    const bool is_part = member.type == Member::Type::part;
    if (is_part || scope_.options.absent_is_empty) {
      const Member nothing{
          .name = member.name, .type = member.type, .title = is_part ? member.title : std::string(absent_title)};
      outcome.node = compare_files(job.left ? member : nothing, job.left ? nothing : member, scope_).node;
      if (is_part) return outcome;
    }
    // A table of the container's own, such as an index, exists for the sake of the members.
    Change change{member.type == Member::Type::entry ? Kind::serialization : Kind::presence, member.name, "member"};
    if (is_build_id_directory(member)) change.kind = Kind::build_id;
    if (member.presence) survive(outcome.node, [&] { change.kind = member.presence(); });
    (job.left ? change.left : change.right) = member.name;
    if (scope_.options.portrayed_texts && change.kind == Kind::presence)
      (job.left ? outcome.portrait.left : outcome.portrait.right) = portray(member, scope_);
    (member.listing.empty() ? outcome.changes.unshown : outcome.changes.shown).push_back(std::move(change));
    member.digests = digests_of(member);
    survive(outcome.node, [&] {
      outcome.digests =
          digests_of_content(member, job.left ? &MemberDigest::left : &MemberDigest::right, scope_.workspace);
    });
    return outcome;
  }

  Pairing pairing_;
  bool streams_;
  Sides<const Unpacking*> unpacking_;
  Census census_;
  const RecordedDigests& digests_;
  const Scope& scope_;

  MemberOrder order_;
  RDatabases databases_{scope_.workspace};
  std::vector<Sides<Placed>> links_;  ///< they wait until all names of their files are known
  std::vector<Change> moved_folders_;
  bool has_listing_ = false;
  bool has_other_top_ = false;

  std::deque<Job> batch_;
  std::uint64_t bytes_since_batch_ = 0;
  std::deque<Job> running_;
  MemberOutcomes outcomes_;
  std::atomic<bool> skipped_some_ = false;
  TaskGroup tasks_;
};

}  // namespace

MemberResults compare_members(Description& left, Description& right, const RecordedDigests& digests, const Scope& scope,
                              Difference& container) {
  return MemberComparison(left, right, digests, scope).run(container);
}

}  // namespace diffcause
