#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "io/bytes.h"
#include "io/process.h"

namespace diffcause {

/// A temporary folder that only we can enter. It is removed with all it holds, even if we are killed.
class PrivateFolder {
 public:
  PrivateFolder();
  ~PrivateFolder();
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void add_file(std::string_view name, const Bytes& content) const;

 private:
  void start_janitor();
  void remove() const;

  Pipe lifeline_;
  std::filesystem::path path_;
  std::optional<Process> janitor_;
};

}  // namespace diffcause
