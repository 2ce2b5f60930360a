#include "io/isolated.h"

#include <oneapi/tbb/task_arena.h>

#include "io/tasks.h"

namespace diffcause {

void for_each_job(std::size_t count, const std::function<void(std::size_t)>& job) {
  for_each_index(count, [&job](std::size_t index) { tbb::this_task_arena::isolate([&] { job(index); }); });
}

}  // namespace diffcause
