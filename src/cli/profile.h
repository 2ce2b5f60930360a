#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "io/output.h"

namespace diffcause {

/// Where the time went, for --profile.
class Profile {
 public:
  void add(const std::string& group, const std::string& label, std::chrono::duration<double> taken);
  void time(const std::string& label, const std::function<void()>& step);
  void write(const std::string& command_line, Output& out) const;

 private:
  struct Entry {
    double seconds = 0;
    std::size_t calls = 0;
  };

  std::mutex mutex_;
  std::map<std::string, std::map<std::string, Entry>> groups_;
};

}  // namespace diffcause
