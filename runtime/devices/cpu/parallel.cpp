#include "devices/cpu/parallel.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace brook::detail {

unsigned threadCount() { return tbb::this_task_arena::max_concurrency(); }

void runTasks(uint64_t count, void (*run)(const void*, uint64_t), const void* context) {
  // The program may use oneTBB too. While we hold the runtime's lock, this thread must not take up
  // one of the program's tasks, and cancelling those must not cut a kernel short.
  tbb::this_task_arena::isolate([&] {
    // Without fp_settings, tasks would keep the floating-point mode of the program's first call.
    tbb::task_group_context group(tbb::task_group_context::isolated,
                                  tbb::task_group_context::fp_settings);
    tbb::parallel_for(
        uint64_t{0}, count, [&](uint64_t task) { run(context, task); }, tbb::simple_partitioner(),
        group);
  });
}

}  // namespace brook::detail
