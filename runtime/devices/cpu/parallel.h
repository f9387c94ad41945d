// All that the runtime uses of oneTBB.
#ifndef BROOK_DEVICES_CPU_PARALLEL_H
#define BROOK_DEVICES_CPU_PARALLEL_H

#include <cstdint>

namespace brook::detail {

unsigned threadCount();

void runTasks(uint64_t count, void (*run)(const void* context, uint64_t task), const void* context);

/// Calls `body(begin, end)` once for each `grain` of [0, count). A lone task runs on this thread.
template <class Body>
void parallelFor(uint64_t count, uint64_t grain, const Body& body) {
  if (count <= grain) {
    body(0, count);
    return;
  }
  const auto task = [&](uint64_t index) {
    const uint64_t begin = index * grain;
    body(begin, count - begin < grain ? count : begin + grain);
  };
  const auto run = [](const void* context, uint64_t index) {
    (*static_cast<decltype(&task)>(context))(index);
  };
  runTasks((count - 1) / grain + 1, run, &task);
}

}  // namespace brook::detail

#endif
