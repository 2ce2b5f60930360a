#include "io/tasks.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#include "io/machine.h"

namespace diffcause {

// Debian's oneTBB is not built with TSan, which therefore cannot see that it orders a task after its start and before
// the wait for it. The atomics here only say so again.

struct TaskGroup::State {
  struct Task {
    State& state;
    std::function<void()> work;
    std::atomic<bool> handed_over = false;
  };

  /// Lives in memory that oneTBB passes between threads.
  struct Runner {
    Task* task;
    __attribute__((no_sanitize("thread"))) void operator()() const { perform(task); }
  };

  static void perform(Task* released) {
    static_cast<void>(released->handed_over.load(std::memory_order_acquire));
    State& state = released->state;
    try {
      // What it captured is let go of before the waiter is told.
      const std::unique_ptr<Task> task(released);
      task->work();
    } catch (...) {
      const std::scoped_lock lock(state.mutex);
      if (!state.failure) state.failure = std::current_exception();
    }
    state.finished.fetch_add(1, std::memory_order_release);
  }

  void wait() {
    group.wait();
    static_cast<void>(finished.load(std::memory_order_acquire));
  }

  tbb::task_group group;
  std::atomic<std::size_t> finished = 0;
  // Kept from oneTBB, which would cancel unrelated tasks on seeing it.
  std::exception_ptr failure;
  std::mutex mutex;
};

TaskGroup::TaskGroup() : state_(std::make_unique<State>()) {}

TaskGroup::~TaskGroup() { state_->wait(); }

void TaskGroup::run(std::function<void()> task) {
  auto owned = std::make_unique<State::Task>(*state_, std::move(task));
  owned->handed_over.store(true, std::memory_order_release);
  state_->group.run(State::Runner{owned.release()});
}

void TaskGroup::wait() {
  state_->wait();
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
  // A thread that waits in a deep tree of members runs other tasks on top of its stack. oneTBB takes the main thread's
  // stack to be of this size too, and with one much larger than the usual 8 MiB would never let that thread help.
  constexpr std::size_t stack_size = std::size_t{8} << 20U;
  const tbb::global_control stacks(tbb::global_control::thread_stack_size, stack_size);
  if (jobs == 0) jobs = std::min<std::uint64_t>(thread_count(), group_processors().value_or(UINT64_MAX));
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, jobs);
  tbb::task_arena(static_cast<int>(jobs)).execute(work);
}

std::size_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace diffcause
