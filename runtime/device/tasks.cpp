#include "device/tasks.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// In lanes, this many operations take some tens of microseconds.
constexpr uint64_t kSmallLaunchCost = uint64_t{1} << 18;
constexpr uint64_t kLeastTaskCost = uint64_t{1} << 16;
/// Enough that threads end together although some instances cost far more than others.
constexpr uint64_t kTasksPerThread = 128;
constexpr uint64_t kFoldStepCost = 2;

uint64_t unitSize(const abi::Entry& entry) {
  const auto& group = entry.cpuGroup;
  return group[0] == 0 ? 1 : uint64_t{group[0]} * std::max(group[1], 1U) * std::max(group[2], 1U);
}

}  // namespace

uint64_t unitCount(const Dispatch& dispatch) {
  const uint64_t instances = volume(std::to_array(dispatch.launch.size));
  return dispatch.entry->cpuGroup[0] == 0 ? instances : instances / unitSize(*dispatch.entry);
}

uint64_t unitCost(const Dispatch& dispatch) {
  if (dispatch.launch.foldCount != 0) return dispatch.launch.foldCount * kFoldStepCost;
  if (dispatch.instanceCost != 0) return dispatch.instanceCost * unitSize(*dispatch.entry);
  return std::max(dispatch.entry->cost, 1U) * unitSize(*dispatch.entry);
}

bool isSmall(uint64_t units, uint64_t costEach) {
  uint64_t total = 0;
  return !__builtin_mul_overflow(units, costEach, &total) && total <= kSmallLaunchCost;
}

uint64_t chooseGrain(uint64_t units, uint64_t costEach, unsigned threads) {
  return std::max(divideRoundingUp(kLeastTaskCost, costEach), units / (threads * kTasksPerThread));
}

}  // namespace brook::detail
