#include "devices/cpu/private_copies.h"

#include <algorithm>
#include <bit>

#include "device/accumulation.h"
#include "device/tasks.h"

namespace brook::detail {
namespace {

using abi::Accumulation;

constexpr uint64_t kCacheLine = 64;
/// Clearing and merging a byte takes about this share of the operations that Entry::cost counts.
constexpr uint64_t kCostOfAByte = 2;
/// Only so much of an instance's cost can be thought to lie in its atomics.
constexpr uint64_t kMostCostInAtomics = 64;
constexpr uint64_t kShareOfMemory = 16;
constexpr uint64_t kMergeGrain = uint64_t{1} << 15;

/// Calls `visit(parameter, slot, view)` for each accumulated scatter that has elements.
void forEachAccumulated(const Dispatch& dispatch, const auto& visit) {
  unsigned slot = 0;
  for (const abi::Parameter& parameter : parametersOf(*dispatch.kernel)) {
    if (parameter.role == abi::Role::Constant || parameter.role == abi::Role::Iterator) continue;
    if (parameter.accumulation != Accumulation::None) {
      const abi::View view = dispatch.viewOf(parameter);
      if (view.extent[0] != 0) visit(parameter, slot, view);
    }
    ++slot;
  }
}

}  // namespace

bool hasShortIndices(const Dispatch& dispatch) {
  bool areShort = true;
  forEachAccumulated(dispatch, [&](const abi::Parameter&, unsigned, const abi::View& view) {
    // The rows of the program's own memory need not be whole elements apart, and then a pitch is
    // huge.
    areShort &=
        std::max({view.offset, view.pitch[0], view.pitch[1], view.pitch[2]}) <= UINT32_MAX &&
        view.offset + spanOf(view) <= UINT32_MAX;
  });
  return areShort;
}

std::vector<PrivateCopies::Target> PrivateCopies::targetsOf(const Dispatch& dispatch) {
  std::vector<Target> targets;
  uint64_t offset = 0;
  forEachAccumulated(
      dispatch, [&](const abi::Parameter& parameter, unsigned slot, const abi::View& view) {
        targets.push_back({&parameter, slot, view.offset, spanOf(view), offset});
        offset += roundUp(targets.back().count * parameter.type->size, 2 * kCacheLine);
      });
  return targets;
}

bool PrivateCopies::suit(const Device& device, const Dispatch& dispatch, unsigned threads) {
  uint64_t bytes = 0;
  for (const Target& target : targetsOf(dispatch)) {
    // Through another parameter the kernel could see that the scatter is not being updated.
    if (std::ranges::count(dispatch.buffers, dispatch.buffers[target.slot]) != 1) return false;
    bytes += target.count * target.parameter->type->size;
  }
  const uint64_t instances = volume(std::to_array(dispatch.launch.size));
  const uint64_t gain = instances * std::min<uint64_t>(dispatch.entry->cost, kMostCostInAtomics);
  return bytes * (threads - 1) <=
         std::min(gain / kCostOfAByte, device.traits().largestBuffer / kShareOfMemory);
}

PrivateCopies::PrivateCopies(Device& device, const Dispatch& dispatch, unsigned threads)
    : dispatch_(dispatch),
      targets_(targetsOf(dispatch)),
      slots_(threads),
      buffers_(threads, dispatch.buffers),
      isOpen_(threads) {
  for (const Target& target : targets_)
    slotBytes_ =
        target.offset + roundUp(target.count * target.parameter->type->size, 2 * kCacheLine);
  memory_ = device.pool().acquire(slotBytes_ * (threads - 1));
}

std::byte* PrivateCopies::copyOf(const Target& target, size_t slot) const {
  return static_cast<std::byte*>(memory_.memory()) + (slot - 1) * slotBytes_ + target.offset;
}

const Memory* PrivateCopies::open(size_t slot) {
  if (slot == 0 || isOpen_[slot]) return buffers_[slot].data();
  isOpen_[slot] = true;
  for (const Target& target : targets_) {
    fillWithIdentity(target.parameter->accumulation, *target.parameter->type, copyOf(target, slot),
                     target.count);
    // The kernel indexes the whole buffer, so it gets the address where that would start.
    buffers_[slot][target.slot] =
        std::bit_cast<Memory>(std::bit_cast<uintptr_t>(copyOf(target, slot)) -
                              target.first * target.parameter->type->size);
  }
  return buffers_[slot].data();
}

void PrivateCopies::merge(Threads& threads) const {
  for (const Target& target : targets_) {
    const uint64_t size = target.parameter->type->size;
    std::byte* const totals =
        static_cast<std::byte*>(dispatch_.buffers[target.slot]) + target.first * size;
    threads.parallelFor(target.count, kMergeGrain, [&](uint64_t begin, uint64_t end) {
      const FloatMode::Scope mode(dispatch_.floatMode);
      for (size_t slot = 1; slot < slots_.count(); ++slot) {
        if (!isOpen_[slot]) continue;
        mergeInto(target.parameter->accumulation, *target.parameter->type, totals + begin * size,
                  copyOf(target, slot) + begin * size, end - begin);
      }
    });
  }
}

}  // namespace brook::detail
