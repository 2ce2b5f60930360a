#pragma once

#include <cstddef>
#include <functional>

namespace diffcause {

/// Like for_each_index, for jobs that have nothing to do with each other. A thread that waits inside one job takes up
/// only tasks of that job, so that none is held up by another. Threads without a job help with any.
void for_each_job(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace diffcause
