#include "ranks/slabs.h"

#include <algorithm>

namespace brook::detail {

Steps Steps::along(unsigned axis, const abi::View& view, uint32_t elementSize) {
  abi::View step = view;
  step.extent[axis] = 1;
  return {view.offset * elementSize, pitchOf(view, axis) * elementSize, spanOf(step) * elementSize,
          view.extent[axis]};
}

uint64_t evenCut(uint64_t items, unsigned rank, unsigned ranks) {
  return items / ranks * rank + divideRoundingUp(items % ranks * rank, ranks);
}

uint64_t Slabs::startOf(unsigned rank) const {
  const uint64_t step = std::max<uint64_t>(stepBytes, 1);
  return evenCut(bytes / step, rank, ranks) * step;
}

Cuts Slabs::cutsOf(const Steps& steps) const {
  Cuts cuts(ranks + 1, steps.count);
  for (unsigned rank = 0; rank < ranks; ++rank) {
    const uint64_t before = std::max(startOf(rank), steps.first) - steps.first;
    cuts[rank] = std::min(divideRoundingUp(before, steps.pitch), steps.count);
  }
  return cuts;
}

}  // namespace brook::detail
