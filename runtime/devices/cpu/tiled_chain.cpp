#include "devices/cpu/tiled_chain.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "device/tasks.h"
#include "devices/cpu/isa.h"
#include "devices/cpu/parallel.h"

namespace brook::detail {
namespace {

/// Long enough to hide the cost of a call, and a few tiles still fit in the second-level cache.
constexpr uint64_t kTileLength = 4096;
/// About as much as a core can have on its way from memory.
constexpr uint64_t kPrefetchedBytes = 4096;

struct alignas(64) CacheLine {
  std::byte bytes[64];
};

/// Keeps memory busy with the start of the next tile, while a step works in cache.
void prefetch(const Chain& chain, uint64_t element, uint64_t turn) {
  for (const auto [memory, elementSize] : chain.sources) {
    const uint64_t share = kPrefetchedBytes / chain.sources.size();
    const uint64_t start = element * elementSize + turn * share;
    const uint64_t end = std::min(start + share, chain.end * elementSize);
    for (uint64_t offset = start; offset < end; offset += sizeof(CacheLine))
      __builtin_prefetch(static_cast<const std::byte*>(memory) + offset, 0, 2);
  }
}

/// Runs the tiles of [begin, end) on this thread.
void runTiles(const Chain& chain, unsigned level, const std::vector<uint64_t>& tileOffsets,
              uint64_t tileLength, uint64_t begin, uint64_t end) {
  // On the heap and not thread_local, so that it also works while the program's statics die.
  const auto scratch =
      std::make_unique_for_overwrite<CacheLine[]>(tileOffsets.back() / sizeof(CacheLine));
  const auto scratchAddress = reinterpret_cast<uintptr_t>(scratch.get());
  std::vector<Memory> buffers;

  for (uint64_t first = begin; first < end; first += tileLength) {
    const uint64_t last = std::min(first + tileLength, end);
    for (const Chain::Step& step : chain.steps) {
      if (const size_t index = &step - chain.steps.data()) prefetch(chain, last, index - 1);
      const Dispatch& dispatch = *step.dispatch;
      buffers = dispatch.buffers;
      // The kernel indexes a whole stream, so it gets the address where that stream would start.
      for (const auto [slot, tile] : step.tiles) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address lies outside any object.
        buffers[slot] = reinterpret_cast<Memory>(scratchAddress + tileOffsets[tile] -
                                                 first * chain.tileElementSizes[tile]);
      }
      nativeCode(*dispatch.entry, level)(dispatch.block.data(), buffers.data(),
                                         (first - step.firstElement) / step.unitLength,
                                         (last - step.firstElement) / step.unitLength);
    }
  }
}

}  // namespace

void runTiled(const Chain& chain, unsigned level) {
  uint64_t elementCost = 0;
  for (const Chain::Step& step : chain.steps) {
    step.dispatch->seal();
    elementCost += divideRoundingUp(unitCost(*step.dispatch), step.unitLength);
  }
  const uint64_t count = chain.end - chain.begin;
  uint64_t tileLength = roundUp(kTileLength, chain.steps.back().unitLength);
  const uint64_t grain = roundUp(chooseGrain(count, elementCost, threadCount()), tileLength);
  if (chain.steps.size() == 1 && chain.tileElementSizes.empty()) tileLength = grain;

  std::vector<uint64_t> tileOffsets = {0};
  for (const uint32_t size : chain.tileElementSizes)
    tileOffsets.push_back(tileOffsets.back() +
                          roundUp((tileLength + abi::kMaxLanes) * size, sizeof(CacheLine)));

  parallelFor(count, grain, [&](uint64_t begin, uint64_t end) {
    runTiles(chain, level, tileOffsets, tileLength, chain.begin + begin, chain.begin + end);
  });
}

}  // namespace brook::detail
