#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "cli/options.h"
#include "formats/member.h"

namespace diffcause {

/// Throws UsageError if --status-fd names one that is not open.
void check_status_descriptor(std::optional<int> descriptor);
/// One line for --status-fd, if that was given.
void write_status(std::optional<int> descriptor, std::string_view name, std::uint64_t done, std::uint64_t total);

/// These two work on the last line of standard error. `label` is ASCII.
void paint_bar(std::uint64_t done, std::uint64_t total, std::string_view label);
void wipe_bar();

/// Counts the bytes of the members that were found and finished, for --status-fd and the progress bar.
/// The total is an estimate, which grows as archives are opened.
class Progress {
 public:
  explicit Progress(const Options& options);
  /// Writes the last status line, and wipes the bar.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  [[nodiscard]] bool is_shown() const { return status_ || painter_.joinable(); }
  void found(const Member& member);
  void finished(const Member& member);

 private:
  void paint_until(const std::stop_token& stop);

  std::optional<int> status_;
  std::mutex mutex_;
  std::string name_;
  std::uint64_t total_ = 1;
  std::uint64_t done_ = 0;
  std::jthread painter_;
};

}  // namespace diffcause
