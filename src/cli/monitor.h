#pragma once

#include <mutex>

#include "cli/profile.h"
#include "cli/progress.h"
#include "compare/observer.h"

namespace diffcause {

/// Serves the flags that follow a comparison as it goes: progress, --profile, --debug and --difftool.
class Monitor final : public Observer {
 public:
  Monitor(const Options& options, Profile& profile) : options_(options), profile_(profile), progress_(options) {}

  [[nodiscard]] bool is_needed() const {
    return progress_.is_shown() || options_.profile || options_.debug || options_.difftool;
  }

  void found(const Member& left) override { progress_.found(left); }
  void finished(const Member& left, std::string_view format, std::chrono::duration<double> taken) override;
  [[nodiscard]] bool wants_contents() const override { return options_.difftool.has_value(); }
  void differ(const File& left, const File& right) override;

 private:
  const Options& options_;
  Profile& profile_;
  Progress progress_;
  std::mutex difftool_mutex_;
};

}  // namespace diffcause
