// Chooses how a chain is cut into boxes, by a model of what each choice costs. See Note
// [Wavefront].
#ifndef BROOK_DEVICES_CPU_CHAIN_PLAN_H
#define BROOK_DEVICES_CPU_CHAIN_PLAN_H

#include "base/host_memory.h"
#include "devices/cpu/chain_layout.h"

namespace brook::detail {

/// All in the units of a layout.
struct Cut {
  int64_t boxLength;
  int64_t boxWidth;
  /// How far the steps advance at a time. It divides the length of a box.
  int64_t turn;
  /// The turns after which a belt that keeps rows is copied back.
  int64_t lap;

  /// The coordinates across that a belt has room for.
  int64_t columnsOf(const ChainLayout& layout, const ChainLayout::Belt& belt) const;
};

struct ChainPlan {
  ChainLayout layout;
  Cut cut;
  /// Roughly in the cycles of all threads together.
  double time;
  /// Whether its streams are too large to stay in the shared cache.
  bool waitsForMemory;
};

/// Nothing if the chain has no layout.
std::optional<ChainPlan> planChain(const Chain& chain, unsigned threads, const CacheSizes& caches);

/// Boxes that are narrowed along x start at multiples of this, as do the rows of their belts.
inline constexpr int64_t kColumnAlignment = 16;

}  // namespace brook::detail

#endif
