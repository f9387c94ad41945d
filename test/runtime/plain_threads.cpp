// Stands in for runtime/devices/cpu/parallel.cpp under TSan, which cannot see how oneTBB's library
// orders its tasks, and would take every access in them for a race.
#include <thread>
#include <vector>

#include "devices/cpu/parallel.h"

namespace brook::detail {

unsigned threadCount() { return 4; }

void runTasks(uint64_t count, void (*run)(const void*, uint64_t), const void* context) {
  std::vector<std::jthread> threads;
  for (unsigned first = 0; first < threadCount(); ++first) {
    threads.emplace_back([=] {
      for (uint64_t task = first; task < count; task += threadCount()) run(context, task);
    });
  }
}

}  // namespace brook::detail
