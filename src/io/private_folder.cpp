#include "io/private_folder.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace diffcause {
namespace {

namespace fs = std::filesystem;

fs::path make_folder() {
  std::string pattern = absolute(fs::temp_directory_path()) / "diffcause-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), "temporary folder");
  return pattern;
}

/// A program may have left folders that their owner cannot empty.
void unlock(const fs::path& folder) {
  std::error_code error;
  permissions(folder, fs::perms::owner_all, error);
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (is_directory(entry->symlink_status(error))) permissions(entry->path(), fs::perms::owner_all, error);
  }
}

}  // namespace

PrivateFolder::PrivateFolder() : path_(make_folder()) {
  try {
    start_janitor();
  } catch (...) {
    remove();
    throw;
  }
}

PrivateFolder::~PrivateFolder() { remove(); }

// xargs runs its command at the end of its input, which comes only if we die: otherwise we kill it first.
void PrivateFolder::start_janitor() {
  lifeline_.write_end->write(path_.string() + '\0');
  janitor_.emplace(Launch{.arguments = {find_program("xargs").value_or("/usr/bin/xargs"), "-0", "rm", "-rf", "--"},
                          .environment = {"PATH=/usr/bin:/bin"},
                          .input = &*lifeline_.read_end,
                          .outlives_us = true});
}

void PrivateFolder::remove() const {
  unlock(path_);
  std::error_code ignored;
  remove_all(path_, ignored);
}

void PrivateFolder::add_file(std::string_view name, const Bytes& content) const {
  const Descriptor file(open((path_ / name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "temporary file");
  for_each_window(content, [&file](const Bytes& window) {
    file.write(window.view());
    return true;
  });
}

}  // namespace diffcause
