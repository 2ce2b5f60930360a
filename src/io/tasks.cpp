#include "io/tasks.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

namespace diffcause {

struct TaskGroup::State {
  tbb::task_group group;
  // Kept from oneTBB, which would cancel unrelated tasks on seeing it.
  std::exception_ptr failure;
  std::mutex mutex;
};

TaskGroup::TaskGroup() : state_(std::make_unique<State>()) {}

TaskGroup::~TaskGroup() { state_->group.wait(); }

void TaskGroup::run(std::function<void()> task) {
  // oneTBB destroys a task only after telling the waiter, so what it captured is let go of here.
  state_->group.run([&state = *state_, task = std::make_unique<std::function<void()>>(std::move(task))] {
    try {
      std::exchange(*task, nullptr)();
    } catch (...) {
      const std::scoped_lock lock(state.mutex);
      if (!state.failure) state.failure = std::current_exception();
    }
  });
}

void TaskGroup::wait() {
  state_->group.wait();
  if (state_->failure) std::rethrow_exception(std::exchange(state_->failure, nullptr));
}

void run_both(const std::function<void()>& first, std::function<void()> second) {
  TaskGroup group;
  group.run(std::move(second));
  first();
  group.wait();
}

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = 0; (index = next++) < count;) body(index);
  };
  TaskGroup group;
  for (std::size_t helper = 1; helper < std::min(count, thread_count()); ++helper) group.run(work);
  work();
  group.wait();
}

void run_with_threads(std::size_t jobs, const std::function<void()>& work) {
  if (jobs == 0) jobs = thread_count();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, jobs);
  tbb::task_arena(static_cast<int>(jobs)).execute(work);
}

std::size_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace diffcause
