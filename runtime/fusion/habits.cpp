#include "fusion/habits.h"

#include <algorithm>

namespace brook::detail {
namespace {

constexpr unsigned kRunGrowth = 8;
constexpr unsigned kLongestRun = 512;
constexpr unsigned kLoneCallsPerTrial = 32;

}  // namespace

Habits::Habit& Habits::find(uint64_t key) {
  Habit& habit = habits_[key % habits_.size()];
  if (habit.key != key) habit = {key};
  return habit;
}

bool Habits::wouldStore(uint64_t key) const {
  const Habit& habit = habits_[key % habits_.size()];
  return habit.key == key && habit.storesLeft != 0;
}

bool Habits::takeStore(uint64_t key) {
  Habit& habit = find(key);
  if (habit.storesLeft != 0) {
    --habit.storesLeft;
    return true;
  }
  if (habit.isOnTrial) habit.run = 0;
  habit.isOnTrial = true;
  return false;
}

void Habits::noteWanted(uint64_t key) {
  Habit& habit = find(key);
  if (!habit.isOnTrial) return;
  habit.run = std::clamp(habit.run * kRunGrowth, kRunGrowth, kLongestRun);
  habit.storesLeft = habit.run;
  habit.isOnTrial = false;
}

void Habits::noteRun(const abi::Kernel& kernel, bool hasRepaid) {
  unsigned& calls = find(kernel.digest).loneCalls;
  calls = hasRepaid ? 0 : calls + 1;
}

bool Habits::isLoner(const abi::Kernel& kernel) {
  unsigned& calls = find(kernel.digest).loneCalls;
  if (calls < kLoneCallsPerTrial / 2 || calls % kLoneCallsPerTrial == 0) return false;
  ++calls;
  return true;
}

}  // namespace brook::detail
