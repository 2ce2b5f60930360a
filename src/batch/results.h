#pragma once

// The files of one pair in the output folder. Beside those that result_names.h names, the folder `.state` holds:
//   STEM.done  written last: the stamp, the outcome, and the sizes of the results
//   STEM.busy  locked by whoever works on the pair, with a byte for each attempt that never ended
//   STEM.part  the file that is being written

#include <filesystem>
#include <functional>
#include <optional>

#include "batch/settings.h"
#include "batch/stamp.h"
#include "io/output.h"

namespace diffcause {

/// Makes the output folder. Throws std::system_error.
void make_result_folder(const std::filesystem::path& folder);
/// Whether a batch could write a file of this name.
bool is_result_name(std::string_view name);

/// The sole right to a pair's results, among all processes. Everything throws std::system_error.
class Results {
 public:
  /// Waits for any other process that has the pair.
  Results(const Pair& pair, const BatchSettings& settings);
  /// Removes the temporary files.
  ~Results();
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  /// The outcome, if the results are whole and still hold. Otherwise they are removed.
  std::optional<PairOutcome> keep_if_current(const Stamp& stamp);

  /// How often a run ended while it had the pair.
  [[nodiscard]] std::size_t interruptions() const;
  /// Leaves a mark, which stays only if the process dies.
  void begin_attempt();

  /// The file appears whole or not at all.
  void write(std::string_view suffix, const std::function<void(Output&)>& content) const;
  void mark_done(const Stamp& stamp, const PairOutcome& outcome, bool timed_out) const;
  /// Takes the place of any results. It never counts as done, so the next run tries again.
  void record_failure(const std::string& why);

 private:
  [[nodiscard]] std::filesystem::path result_path(std::string_view suffix) const;
  [[nodiscard]] std::filesystem::path state_path(std::string_view suffix) const;
  [[nodiscard]] std::string done_text(const Stamp& stamp, const PairOutcome& outcome, bool timed_out) const;
  void write_file(const std::filesystem::path& path, const std::function<void(Output&)>& content) const;
  void remove_all() const;

  const Pair& pair_;
  const BatchSettings& settings_;
  std::optional<Descriptor> lock_;
  bool forgets_attempts_ = false;
};

}  // namespace diffcause
