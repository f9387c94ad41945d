#include "devices/cpu/tiled_chain.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "device/tasks.h"
#include "devices/cpu/isa.h"
#include "devices/cpu/slots.h"

namespace brook::detail {
namespace {

/// Long enough to hide the cost of a call, and a few tiles still fit in the second-level cache.
constexpr uint64_t kTileLength = 4096;
/// About as much as a core can have on its way from memory.
constexpr uint64_t kPrefetchedBytes = 4096;

constexpr uint64_t kCacheLine = 64;

/// Keeps memory busy with the start of the next tile, while a step works in cache.
void prefetch(const Chain& chain, uint64_t element, uint64_t turn) {
  for (const auto [memory, elementSize] : chain.sources) {
    const uint64_t share = kPrefetchedBytes / chain.sources.size();
    const uint64_t start = element * elementSize + turn * share;
    const uint64_t end = std::min(start + share, chain.end * elementSize);
    for (uint64_t offset = start; offset < end; offset += kCacheLine)
      __builtin_prefetch(static_cast<const std::byte*>(memory) + offset, 0, 2);
  }
}

/// Room for each thread's tiles, and for the list of buffers that it passes to a step.
class Workspaces {
public:
  Workspaces(Device& device, const Chain& chain, uint64_t tileLength, unsigned count)
      : slots_(count) {
    for (const Chain::Step& step : chain.steps)
      size_ = std::max(size_, roundUp(step.dispatch->buffers.size() * sizeof(Memory), kCacheLine));
    for (const uint32_t elementSize : chain.tileElementSizes) {
      tileOffsets_.push_back(size_);
      size_ += roundUp((tileLength + abi::kMaxLanes) * elementSize, kCacheLine);
    }
    memory_ = device.pool().acquire(size_ * count);
  }

  uint64_t tileOffset(unsigned tile) const { return tileOffsets_[tile]; }

  void lend(const auto& work) {
    slots_.lend(
        [&](size_t slot) { work(static_cast<std::byte*>(memory_.memory()) + slot * size_); });
  }

private:
  Slots slots_;
  std::vector<uint64_t> tileOffsets_;
  uint64_t size_ = 0;
  Buffer memory_;
};

/// Runs the elements [first, last) through every step.
void runTile(const Chain& chain, unsigned level, const Workspaces& workspaces, std::byte* workspace,
             uint64_t first, uint64_t last) {
  auto* buffers = reinterpret_cast<Memory*>(workspace);
  for (const Chain::Step& step : chain.steps) {
    if (const size_t index = &step - chain.steps.data()) prefetch(chain, last, index - 1);
    const Dispatch& dispatch = *step.dispatch;
    std::ranges::copy(dispatch.buffers, buffers);
    // The kernel indexes a whole stream, so it gets the address where that stream would start.
    for (const auto [slot, tile] : step.tiles) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address lies outside any object.
      buffers[slot] = reinterpret_cast<Memory>(reinterpret_cast<uintptr_t>(workspace) +
                                               workspaces.tileOffset(tile) -
                                               first * chain.tileElementSizes[tile]);
    }
    const FloatMode::Scope mode(dispatch.floatMode);
    nativeCode(dispatch.entry->native, level)(
        dispatch.block.data(), buffers, (first - step.firstElement) / step.unitLength,
        divideRoundingUp(last - step.firstElement, step.unitLength));
  }
}

}  // namespace

void runTiled(Device& device, Threads& threads, const Chain& chain, unsigned level) {
  uint64_t elementCost = 0;
  for (const Chain::Step& step : chain.steps) {
    step.dispatch->seal();
    elementCost += divideRoundingUp(unitCost(*step.dispatch), step.unitLength);
  }
  const uint64_t count = chain.end - chain.begin;
  uint64_t tileLength = roundUp(kTileLength, chain.steps.back().unitLength);
  const uint64_t grain = roundUp(chooseGrain(count, elementCost, threads.count()), tileLength);
  if (chain.steps.size() == 1 && chain.tileElementSizes.empty()) tileLength = grain;

  Workspaces workspaces(device, chain, tileLength, threads.count());
  device.host().monitor.unlocked([&] {
    threads.parallelFor(count, grain, [&](uint64_t begin, uint64_t end) {
      workspaces.lend([&](std::byte* workspace) {
        for (uint64_t first = begin; first < end; first += tileLength) {
          runTile(chain, level, workspaces, workspace, chain.begin + first,
                  chain.begin + std::min(first + tileLength, end));
        }
      });
    });
  });
}

}  // namespace brook::detail
