#include "batch/batch.h"

#include <fmt/format.h>

#include <map>

#include "batch/results.h"

namespace diffcause {
namespace {

namespace fs = std::filesystem;

void refuse_to_overwrite(const PairList& list, const fs::path& folder) {
  for (const Pair& pair : list.pairs) {
    for (const std::string& path : {pair.left, pair.right}) {
      std::error_code ignored;
      if (is_result_name(path) && fs::equivalent((list.base / path).parent_path(), folder, ignored))
        throw std::runtime_error(fmt::format("{} is an input, and could be overwritten; name another folder", path));
    }
  }
}

/// A worker can die between storing a result and telling of it. That pair was still compared in this run.
std::optional<PairOutcome> untold_outcome(const Pair& pair, const BatchSettings& settings) {
  std::optional<PairOutcome> outcome = Results(pair, settings).keep_if_current(Stamp(pair, settings));
  if (outcome) outcome->reused = false;
  return outcome;
}

/// Alone, a pair has all the memory, and nothing else can be to blame.
void run_alone(const Pair& pair, const BatchSettings& settings, BatchObserver& observer) {
  const Remainder remainder = run_worker({&pair}, settings, observer);
  if (remainder.running.empty()) return;
  const std::string why = "comparing it ended the process: " + remainder.death;
  Results(pair, settings).record_failure(why);
  observer.finished(pair, {{.failed = true}, why});
}

}  // namespace

void run_batch(const PairList& list, BatchSettings settings, BatchObserver& observer) {
  refuse_to_overwrite(list, settings.folder);
  make_result_folder(settings.folder);
  settings.folder = fs::absolute(settings.folder);
  fs::current_path(list.base);

  // All stale results go first, so that none is left if this run is cut short too.
  Pairs waiting;
  std::multimap<std::size_t, const Pair*> suspects;
  for (const Pair& pair : list.pairs) {
    Results results(pair, settings);
    if (const std::optional<PairOutcome> outcome = results.keep_if_current(Stamp(pair, settings))) {
      observer.finished(pair, {*outcome});
    } else if (results.interruptions() > 0) {
      suspects.emplace(results.interruptions(), &pair);
    } else {
      waiting.push_back(&pair);
    }
  }
  while (!waiting.empty()) {
    Remainder remainder = run_worker(waiting, settings, observer);
    for (const Pair* pair : remainder.running) {
      if (const std::optional<PairOutcome> outcome = untold_outcome(*pair, settings)) {
        observer.finished(*pair, {*outcome});
      } else {
        suspects.emplace(1, pair);
      }
    }
    waiting = std::move(remainder.waiting);
  }
  // Last, and those with the fewest attempts first: one that takes the whole machine down holds up no other.
  for (const auto& [attempts, pair] : suspects) run_alone(*pair, settings, observer);
}

}  // namespace diffcause
