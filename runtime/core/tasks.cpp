#include "core/tasks.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// In lanes, this many operations take some tens of microseconds.
constexpr uint64_t kSmallLaunchCost = uint64_t{1} << 18;
constexpr uint64_t kLeastTaskCost = uint64_t{1} << 16;
/// Enough that threads end together although some instances cost far more than others.
constexpr uint64_t kTasksPerThread = 128;
constexpr uint64_t kFoldStepCost = 2;

}  // namespace

uint64_t unitCount(const Dispatch& dispatch) {
  Extents units = std::to_array(dispatch.launch.size);
  const auto& group = dispatch.entry->cpuGroup;
  if (group[0] != 0) {
    for (unsigned axis = 0; axis < std::size(group); ++axis)
      units[axis] /= std::max(group[axis], 1U);
  }
  return volume(units);
}

uint64_t unitCost(const Dispatch& dispatch) {
  if (dispatch.kernel->kind == abi::KernelKind::Reduce)
    return dispatch.launch.foldCount * kFoldStepCost;
  uint64_t cost = std::max(dispatch.entry->cost, 1U);
  for (const uint32_t width : dispatch.entry->cpuGroup) cost *= std::max(width, 1U);
  return cost;
}

bool isSmall(uint64_t units, uint64_t costEach) {
  uint64_t total = 0;
  return !__builtin_mul_overflow(units, costEach, &total) && total <= kSmallLaunchCost;
}

uint64_t chooseGrain(uint64_t units, uint64_t costEach, unsigned threads) {
  return std::max(divideRoundingUp(kLeastTaskCost, costEach), units / (threads * kTasksPerThread));
}

}  // namespace brook::detail
