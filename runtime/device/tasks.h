// How a launch is divided among a CPU's threads, by us or by an OpenCL driver. See Note [Forms].
#ifndef BROOK_DEVICE_TASKS_H
#define BROOK_DEVICE_TASKS_H

#include <cstdint>

#include "device/dispatch.h"

namespace brook::detail {

/// Tasks of instances start at multiples of this, so that they share no vector or cache line.
inline constexpr uint64_t kTaskAlignment = 64;

/// Instances, or work-groups if the entry has them.
uint64_t unitCount(const Dispatch& dispatch);

/// Roughly the operations of one unit.
uint64_t unitCost(const Dispatch& dispatch);

/// Whether the work is too little to repay waking another thread.
bool isSmall(uint64_t units, uint64_t costEach);

/// The units in a task, when `threads` share the work.
uint64_t chooseGrain(uint64_t units, uint64_t costEach, unsigned threads);

/// The same for a launch that is not small, with regard to its rows.
uint64_t chooseGrain(const Dispatch& dispatch, unsigned threads);

/// Sets Launch::grain and returns the number of tasks. Only a launch that is not small calls
/// `countThreads`, which may be slow the first time.
uint64_t planTasks(Dispatch& dispatch, auto countThreads) {
  const uint64_t units = unitCount(dispatch);
  if (isSmall(units, unitCost(dispatch))) {
    dispatch.launch.grain =
        dispatch.entry->cpuGroup[0] == 0 ? roundUp(units, kTaskAlignment) : units;
    return 1;
  }
  dispatch.launch.grain = chooseGrain(dispatch, countThreads());
  return divideRoundingUp(units, dispatch.launch.grain);
}

}  // namespace brook::detail

#endif
