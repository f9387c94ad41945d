#include "device/tasks.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// In lanes, this many operations take some tens of microseconds.
constexpr uint64_t kSmallLaunchCost = uint64_t{1} << 18;
constexpr uint64_t kLeastTaskCost = uint64_t{1} << 16;
/// Enough that threads end together although some instances cost far more than others.
constexpr uint64_t kTasksPerThread = 128;
/// Starting a task of this cost does not show. One has it if that leaves a few for each thread.
constexpr uint64_t kAmpleTaskCost = uint64_t{1} << 20;
constexpr uint64_t kFewTasksPerThread = 8;
/// A band of fewer rows leaves some of those idle that an entry runs in step.
constexpr uint64_t kThinnestBand = 8;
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
  const abi::Launch& launch = dispatch.launch;
  if (launch.foldCount != 0) return kFoldStepCost * launch.foldCount * launch.foldRows;
  if (dispatch.instanceCost != 0) return dispatch.instanceCost * unitSize(*dispatch.entry);
  return std::max(dispatch.entry->cost, 1U) * unitSize(*dispatch.entry);
}

bool isSmall(uint64_t units, uint64_t costEach) {
  uint64_t total = 0;
  return !__builtin_mul_overflow(units, costEach, &total) && total <= kSmallLaunchCost;
}

uint64_t chooseGrain(uint64_t units, uint64_t costEach, unsigned threads) {
  const uint64_t ample =
      std::min(kAmpleTaskCost / costEach, units / (threads * kFewTasksPerThread));
  return std::max(
      {divideRoundingUp(kLeastTaskCost, costEach), ample, units / (threads * kTasksPerThread)});
}

uint64_t chooseGrain(const Dispatch& dispatch, unsigned threads) {
  const uint64_t units = unitCount(dispatch);
  const uint64_t grain = chooseGrain(units, unitCost(dispatch), threads);
  if (dispatch.entry->cpuGroup[0] != 0) return grain;

  const uint64_t width = dispatch.launch.size[0];
  const uint64_t rowsEach = units / width / threads;
  uint64_t band = dispatch.entry->bandRows;
  while (band / 2 >= kThinnestBand && band * kFewTasksPerThread > rowsEach) band /= 2;
  band = std::min(band, rowsEach);
  return roundUp(grain, band > 1 ? band * width : kTaskAlignment);
}

}  // namespace brook::detail
