#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "compare/members.h"
#include "compare/r_databases.h"

namespace diffcause {

/// What one pair of members, or one member without a partner, contributes to its container.
struct MemberOutcome {
  Difference node;
  FieldChanges changes;
  std::vector<MemberDigest> digests;
  Sides<std::optional<Portrait>> portrait;
};

/// Takes outcomes from any thread, and gives them back by the places of their members, so that timing does not show.
/// The parts are kept apart, since of a hundred thousand members most have nothing but another time in their header.
class MemberOutcomes {
 public:
  void add(std::size_t place, MemberOutcome outcome);
  void move_to(const RDatabases& databases, MemberResults& results, Difference& container);

 private:
  template <typename Item>
  using ByPlace = std::multimap<std::size_t, Item>;

  std::mutex mutex_;
  ByPlace<Difference> nodes_;
  ByPlace<Change> shown_;
  ByPlace<Change> unshown_;
  ByPlace<MemberDigest> digests_;
  Sides<ByPlace<Portrait>> portraits_;
};

}  // namespace diffcause
