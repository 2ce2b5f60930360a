#include "compare/members.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "compare/content.h"
#include "compare/debug/build_ids.h"
#include "compare/failures.h"
#include "compare/files.h"
#include "compare/observer.h"
#include "compare/pairing.h"
#include "compare/renames.h"
#include "io/tasks.h"

namespace diffcause {
namespace {

// Pairs go to other threads in batches while reading goes on. At most two batches exist, which bounds the memory
// that they hold, and how many comparisons a waiting thread can start on top of each other.
constexpr std::uint64_t batch_bytes = 8 * mebibyte;
constexpr std::size_t batch_pairs = 1024;

/// What one pair, or one member without a partner, contributes.
struct Outcome {
  Difference node;
  FieldChanges changes;
  std::vector<MemberDigest> digests;
};

Fields fields_of(const std::function<Fields()>& fields) { return fields ? fields() : Fields(); }

bool headers_equal(const Member& left, const Member& right) {
  return left.header == right.header && left.listing == right.listing && left.name == right.name;
}

class MemberComparison {
 public:
  MemberComparison(Description& left, Description& right, const RecordedDigests& digests, const Scope& scope)
      : pairing_(left, right, scope.workspace),
        streams_(left.next_member || right.next_member),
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
    survive(container, [this] {
      start_batch();
      tasks_.wait();
    });
    if (skipped_some_) survive(container, [this] { scope_.options.deadline.check(); });

    for (auto& [place, outcome] : outcomes_) {
      results.any_filtered = results.any_filtered || (outcome.node.empty() && !outcome.node.gaps.empty());
      if (!outcome.node.empty()) results.nodes.push_back(std::move(outcome.node));
      results.changes.append(std::move(outcome.changes));
      std::ranges::move(outcome.digests, std::back_inserter(results.digests));
    }
    if (order_) {
      if (order_->kind == Kind::member_order && pairing_.names_repeat())
        order_->objection = certain("a name occurs twice, and the last one wins");
      (has_listing_ ? results.changes.shown : results.changes.unshown).push_back(*std::move(order_));
    }
    return results;
  }

 private:
  struct Job {
    std::size_t place = 0;
    std::optional<Member> left;
    std::optional<Member> right;
    Rename rename;
  };

  void add(Sides<Placed> pair) {
    check_order(pair);
    Member& left = pair.left.member;
    Member& right = pair.right.member;
    bytes_since_batch_ += left.bytes.size();
    Observer* const observer = left.type == Member::Type::part ? nullptr : scope_.options.observer;
    if (observer != nullptr) observer->found(left);
    if (!headers_equal(left, right) || !left.metadata.empty() || !is_known_equal(left, right)) {
      batch_.push_back({pair.left.index, std::move(left), std::move(right)});
    } else if (observer != nullptr) {
      observer->finished(left, "", {});
    }
    if (batch_.size() >= batch_pairs || (streams_ && bytes_since_batch_ >= batch_bytes)) start_batch();
  }

  /// Pairs arrive as the later of the two is read, so the order is kept just if both indices keep rising.
  void check_order(const Sides<Placed>& pair) {
    const Member& member = pair.left.member;
    has_listing_ = !member.listing.empty();
    if (!order_ && previous_ && (pair.left.index < previous_->left || pair.right.index < previous_->right)) {
      const auto order = [&](bool earlier) {
        return fmt::format("{} before {}", earlier ? member.name : previous_name_,
                           earlier ? previous_name_ : member.name);
      };
      order_ = {.kind = member.type == Member::Type::part ? Kind::content_order : Kind::member_order,
                .name = "order",
                .left = order(pair.left.index < previous_->left),
                .right = order(pair.right.index < previous_->right)};
    }
    previous_ = {pair.left.index, pair.right.index};
    previous_name_ = member.name;
  }

  void add_unpaired() {
    Sides<std::vector<Placed>> unpaired = pairing_.take_unpaired();
    auto& [left, right] = unpaired;
    const Sides<std::size_t> counts = pairing_.counts();
    if (counts.left == 1 && counts.right == 1 && !left.empty()) {
      batch_.push_back({0, std::move(left.front().member), std::move(right.front().member)});
      return;
    }
    std::vector<Rename> renames = find_renames(unpaired, scope_);
    const std::size_t first_job = batch_.size();
    for (Placed& placed : left) batch_.push_back({.place = placed.index, .left = std::move(placed.member)});
    std::vector<bool> renamed(right.size());
    for (Rename& rename : renames) {
      Job& job = batch_[first_job + rename.left];
      job.right = std::move(right[rename.right].member);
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
      for_each_index(running_.size(), [this](std::size_t i) {
        Job job = std::exchange(running_[i], {});
        Outcome outcome = job.left && job.right ? compare_pair(*job.left, *job.right, job.rename) : compare_alone(job);
        if (outcome.node.empty() && outcome.node.gaps.empty() && outcome.changes.shown.empty() &&
            outcome.changes.unshown.empty())
          return;
        const std::scoped_lock lock(mutex_);
        outcomes_.emplace(job.place, std::move(outcome));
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

  Outcome compare_pair(Member& left, Member& right, const Rename& rename) {
    Outcome outcome;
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
      if (left.listing != right.listing)
        outcome.changes.add(fields_of(left.fields), fields_of(right.fields), true, left.name);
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
      if (!headers_equal(left, right))
        outcome.changes.add(fields_of(left.fields), fields_of(right.fields), listing_differs, left.name);
      if (identical && left.bytes != right.bytes) {
        outcome.changes.add(fields_of(left.packing), fields_of(right.packing), false,
                            left.type == Member::Type::payload ? "" : left.name);
      }
    });
    return outcome;
  }

  Outcome compare_alone(Job& job) {
    Member& member = job.left ? *job.left : *job.right;
    Outcome outcome;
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
    (job.left ? change.left : change.right) = member.name;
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
  const RecordedDigests& digests_;
  const Scope& scope_;

  std::optional<Sides<std::size_t>> previous_;
  std::string previous_name_;
  std::optional<Change> order_;
  bool has_listing_ = false;

  std::vector<Job> batch_;
  std::uint64_t bytes_since_batch_ = 0;
  std::vector<Job> running_;
  std::mutex mutex_;
  std::map<std::size_t, Outcome> outcomes_;  ///< by place, so that the threads' timing does not show
  std::atomic<bool> skipped_some_ = false;
  TaskGroup tasks_;
};

}  // namespace

MemberResults compare_members(Description& left, Description& right, const RecordedDigests& digests, const Scope& scope,
                              Difference& container) {
  return MemberComparison(left, right, digests, scope).run(container);
}

}  // namespace diffcause
