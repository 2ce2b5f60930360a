#pragma once

// Values that are explained where they come from, and turn up elsewhere as text: digests of members, build IDs, and the
// names of hosts and the like.

#include <deque>
#include <map>
#include <set>
#include <string>

#include "explain/spans.h"
#include "model/digest_index.h"

namespace diffcause {

class DerivedValues {
 public:
  explicit DerivedValues(const std::deque<ChangedFile>& files);

  std::optional<SpanMatch> operator()(const Parting& parting) const;

 private:
  void learn(std::string_view left, std::string_view right, Finding finding);

  DigestIndex digests_;
  std::map<std::pair<std::string, std::string>, Finding> words_;
  std::set<std::pair<std::string, std::string>> build_ids_;
};

}  // namespace diffcause
