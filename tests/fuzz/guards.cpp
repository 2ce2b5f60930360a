// Two functions of the system are replaced in the fuzzer.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <optional>
#include <stdexcept>
#include <typeinfo>

namespace {

bool is_our_fault(const std::type_info& exception) {
  const std::array faults = {&typeid(std::out_of_range),         &typeid(std::length_error),
                             &typeid(std::invalid_argument),     &typeid(std::bad_alloc),
                             &typeid(std::bad_array_new_length), &typeid(std::bad_optional_access),
                             &typeid(std::bad_function_call)};
  return std::ranges::any_of(faults, [&](const std::type_info* fault) { return *fault == exception; });
}

}  // namespace

extern "C" {

/// Every external program is started this way, so none is.
pid_t vfork() noexcept {
  errno = EPERM;
  return -1;
}

// A comparison survives any exception, which would hide an unchecked index or size. So those stop us as they are
// thrown.
[[noreturn]] void asan_throw(void*, std::type_info*, void (*)(void*)) asm("__interceptor___cxa_throw");
[[noreturn]] void checked_throw(void*, std::type_info*, void (*)(void*)) asm("__cxa_throw");

void checked_throw(void* exception, std::type_info* type, void (*destroy)(void*)) {
  if (is_our_fault(*type)) {
    std::fprintf(stderr, "ERROR: %s was thrown\n", type->name());
    std::abort();
  }
  asan_throw(exception, type, destroy);
}
}
