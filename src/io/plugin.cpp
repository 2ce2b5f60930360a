#include "io/plugin.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "io/errors.h"

namespace diffcause {

const void* load_plugin(std::string_view name) {
  void* library = dlopen(fmt::format("diffcause-{}.so", name).c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* offer = library != nullptr ? dlsym(library, "diffcause_plugin") : nullptr;
  if (offer == nullptr) throw LimitReached(fmt::format("A part of diffcause cannot be loaded: {}.", dlerror()));
  return offer;
}

}  // namespace diffcause
