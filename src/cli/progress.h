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
  void write_status() const;
  void paint_until(const std::stop_token& stop);

  std::optional<int> status_;
  std::mutex mutex_;
  std::string name_;
  std::uint64_t total_ = 1;
  std::uint64_t done_ = 0;
  std::jthread painter_;
};

}  // namespace diffcause
