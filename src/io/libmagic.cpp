#include "io/libmagic.h"

#include <magic.h>

#include <filesystem>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace diffcause {
namespace {

using Handle = std::unique_ptr<magic_set, decltype(&magic_close)>;

constexpr int encoding_only = MAGIC_MIME_ENCODING | MAGIC_NO_CHECK_SOFT | MAGIC_NO_CHECK_TAR | MAGIC_NO_CHECK_JSON |
                              MAGIC_NO_CHECK_CSV | MAGIC_NO_CHECK_CDF | MAGIC_NO_CHECK_ELF | MAGIC_NO_CHECK_TEXT;

// How much libmagic reads to tell the encoding. It first clears eight bytes for each, which for a small archive takes
// longer than all else that it does.
constexpr std::size_t usual_sample = 64 << 10U;
constexpr std::size_t short_sample = 4 << 10U;

/// The portable archive brings its own database, since libmagic reads only that of its own version.
bool load_database(magic_set* handle) {
  std::error_code ignored;
  const std::filesystem::path own =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / "../lib/diffcause/magic.mgc";
  return magic_load(handle, own.is_absolute() && exists(own, ignored) ? own.c_str() : nullptr) == 0;
}

}  // namespace

struct Libmagic::Handles {
  std::mutex mutex;
  std::vector<Handle> idle;

  Handle borrow() {
    const std::scoped_lock lock(mutex);
    if (idle.empty()) {
      Handle handle(magic_open(MAGIC_NONE), magic_close);
      if (!handle || !load_database(handle.get())) throw std::runtime_error("libmagic cannot load its database");
      return handle;
    }
    Handle handle = std::move(idle.back());
    idle.pop_back();
    return handle;
  }

  std::string ask(int flags, std::size_t text_sample, std::string_view bytes, const char* if_unknown) {
    Handle handle = borrow();
    magic_setflags(handle.get(), flags);
    magic_setparam(handle.get(), MAGIC_PARAM_ENCODING_MAX, &text_sample);
    const char* found = magic_buffer(handle.get(), bytes.empty() ? "" : bytes.data(), bytes.size());
    std::string answer = found != nullptr ? found : if_unknown;
    const std::scoped_lock lock(mutex);
    idle.push_back(std::move(handle));
    return answer;
  }
};

Libmagic::Libmagic() : handles_(std::make_unique<Handles>()) {}

Libmagic::~Libmagic() = default;

std::string Libmagic::description(std::string_view bytes) const {
  return handles_->ask(MAGIC_NONE, short_sample, bytes, "data");
}

std::string Libmagic::encoding(std::string_view bytes) const {
  return handles_->ask(encoding_only, usual_sample, bytes, "binary");
}

}  // namespace diffcause
