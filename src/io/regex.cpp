#include "io/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <stdexcept>

namespace diffcause {
namespace {

constexpr std::size_t longest_interpreted = 256;

using Code = std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)>;

PCRE2_SPTR as_bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

Code compile(std::string_view pattern) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  Code code(pcre2_compile(as_bytes(pattern), pattern.size(), PCRE2_USE_OFFSET_LIMIT, &error, &offset, nullptr),
            pcre2_code_free);
  if (code) return code;
  std::array<char, 256> message{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(message.data()), message.size());
  throw std::invalid_argument(fmt::format("{} at position {} of '{}'", message.data(), offset, pattern));
}

}  // namespace

/// To make machine code of a pattern takes longer than a few short searches, which are all that most patterns get.
class Regex::Compiled {
 public:
  explicit Compiled(std::string_view pattern) : interpreted_(compile(pattern)) {}

  const pcre2_code* for_search_of(std::size_t size) {
    constexpr unsigned most_interpreted = 32;
    if (const pcre2_code* known = ready_.load(std::memory_order_acquire)) return known;
    if (size <= longest_interpreted && ++searches_ <= most_interpreted) return interpreted_.get();
    std::call_once(once_, [this] {
      // Another thread may be searching with the original.
      native_.reset(pcre2_code_copy(interpreted_.get()));
      if (!native_) throw std::bad_alloc();
      pcre2_jit_compile(native_.get(), PCRE2_JIT_COMPLETE);
      ready_.store(native_.get(), std::memory_order_release);
    });
    return native_.get();
  }

 private:
  Code interpreted_;
  Code native_{nullptr, pcre2_code_free};
  std::once_flag once_;
  std::atomic<const pcre2_code*> ready_ = nullptr;
  std::atomic<unsigned> searches_ = 0;
};

Regex::Regex(std::string_view pattern) : compiled_(std::make_shared<Compiled>(pattern)) {}

std::optional<std::string_view> Regex::find(std::string_view text, std::size_t from, std::size_t until) const {
  // Mere scratch space, which takes longer to make than most searches do.
  thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  thread_local const std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> context(
      pcre2_match_context_create(nullptr), pcre2_match_context_free);
  static_assert(PCRE2_UNSET == std::string_view::npos);
  pcre2_set_offset_limit(context.get(), until);
  const auto search = [&](std::uint32_t options) {
    return pcre2_match(compiled_->for_search_of(text.size()), as_bytes(text), text.size(), from, options, match.get(),
                       context.get());
  };
  int result = search(0);
  // Only machine code can run out of stack, and the answer must not depend on which of the two was asked.
  if (result == PCRE2_ERROR_JIT_STACKLIMIT && text.size() <= longest_interpreted) result = search(PCRE2_NO_JIT);
  if (result < 0) return std::nullopt;
  const std::span<const PCRE2_SIZE> bounds(pcre2_get_ovector_pointer(match.get()), 2);
  return text.substr(bounds[0], bounds[1] - bounds[0]);
}

}  // namespace diffcause
