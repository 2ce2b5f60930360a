#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <optional>
#include <string>

#include "compare/options.h"
#include "formats/dwarf/session.h"
#include "formats/elf/image.h"

namespace diffcause {

/// The result of `work`, which runs when it is first asked for. It gets a thread of its own, because a thread that
/// waits for tasks takes up others meanwhile, and one of those might ask for this very result.
template <typename Work>
auto on_demand(const Work& work) {
  return std::async(std::launch::deferred, [work] { return std::async(std::launch::async, work).get(); }).share();
}

/// The separate debug files that came with one input. Nothing is read until something is asked for, and no path that
/// an input names is ever opened. Every function is safe to call from any thread.
class DebugFiles {
 public:
  struct Survey {
    std::map<std::string, Bytes> debug_files;     ///< by build ID
    std::map<std::string, std::string> binaries;  ///< their names, by build ID
  };

  DebugFiles(const std::filesystem::path& input, const CompareOptions& options, Workspace& workspace);

  [[nodiscard]] std::optional<Bytes> debug_file_of(const elf::Image& binary) const;
  /// The name of the binary that has this build ID; empty if it is not at hand.
  [[nodiscard]] std::string binary_with(const std::string& build_id) const;
  /// Opens the DWARF of `image`, with its alternate file if that is at hand. Throws BadInput.
  [[nodiscard]] std::unique_ptr<dwarf::Session> open(const elf::Image& image, const dwarf::Sections& sections) const;

 private:
  Workspace& workspace_;
  std::shared_future<Survey> named_for_debugging_;
  std::shared_future<Survey> others_;
};

}  // namespace diffcause
