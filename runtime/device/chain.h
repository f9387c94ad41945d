// Launches that a device runs as one pass, so that what lies between them never reaches memory. See
// Note [Fusion].
#ifndef BROOK_DEVICE_CHAIN_H
#define BROOK_DEVICE_CHAIN_H

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "base/environment.h"
#include "device/dispatch.h"

namespace brook::detail {

/// No device gains from a chain of shorter streams, since they stay in cache anyway.
inline constexpr uint64_t kFewestFusedElements = uint64_t{1} << 16;

/// A launch of a map. Its coordinates are those of the grid: the whole stream that it writes to.
struct Sweep {
  /// Complete but for the buffers.
  Dispatch shaped;
  /// The same as one row, if no result can tell.
  std::optional<Dispatch> flat;
  Extents grid = {};
  /// Where instance 0 writes.
  Extents corner = {};
  /// Whether it leaves some of the grid as it was.
  bool isPartial = false;

  Dispatch& plainest() { return flat ? *flat : shaped; }
};

/// How a sweep reads some contents.
struct Access {
  /// Coordinate c of the sweep reads floor(c * scale / abi::kScaleOne) + [low, high], at most.
  struct Reach {
    int64_t low = 0;
    int64_t high = 0;
    uint32_t scale = abi::kScaleOne;
  };

  bool isUnscaled() const {
    return std::ranges::count(reach, abi::kScaleOne, &Reach::scale) == kMaxRank;
  }

  /// For a seed, the output that starts with these contents.
  const abi::Parameter* parameter = nullptr;
  unsigned slot = 0;
  bool isSeed = false;
  /// Whether each instance reads only the element with the index of its own.
  bool isElementwise = false;
  /// The contents as it sees them. All 0 if its view is no box of any grid.
  Extents grid = {};
  std::array<Reach, kMaxRank> reach = {};
};

struct Chain {
  /// Contents that steps read or write.
  struct Value {
    uint64_t bytes = 0;
    /// The step that writes it. Without one it is in memory from the start.
    std::optional<unsigned> producer;
    /// Whether it is in memory at the end. `memory` is known only when the chain runs.
    bool isInMemory = false;
    Memory memory = nullptr;
    /// Whether it should bypass the cache on its way there.
    bool isStreamed = false;
    /// An input of the same grid that dies in this chain, though it is not only read elementwise. A
    /// runner may leave the value in that one's memory instead, and says so.
    std::optional<unsigned> testator = {};
    bool hasInherited = false;
  };

  struct Read {
    const Access* access;
    unsigned value;
  };

  struct Write {
    const abi::Parameter* parameter;
    unsigned slot;
    unsigned value;
  };

  struct Step {
    /// Null for the first level of a reduction, which can only be the last step.
    Sweep* sweep = nullptr;
    std::vector<Read> reads;
    std::vector<Write> writes;
    /// Whether all that follows from its results reads them elementwise. Then no other part of the
    /// grid needs them, and they may replace such an input.
    bool isLocal = true;

    /// What the output in that slot starts with, or null.
    const Read* seedOf(unsigned slot) const {
      for (const Read& read : reads)
        if (read.access->isSeed && read.access->slot == slot) return &read;
      return nullptr;
    }
  };

  /// The launch of that reduction, known only when the chain runs. It covers the elements
  /// [begin, end), of which each unit but the last has `unitLength`. `begin` is a multiple of 64.
  struct Fold {
    Dispatch* dispatch = nullptr;
    uint64_t unitLength = 1;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  Dispatch& dispatchOf(const Step& step) const {
    return step.sweep ? step.sweep->plainest() : *fold.dispatch;
  }

  std::vector<Value> values;
  std::vector<Step> steps;
  Fold fold;
};

class ChainRunner {
public:
  struct Limits {
    /// Whether a sweep may be partial, and have an input that is not elementwise, or gather from
    /// what another has written.
    bool takesStencils;
    size_t mostSteps;
    /// Shorter streams gain nothing.
    uint64_t fewestElements;
    /// Calls on fewer bytes are served by the cache, so halos would be all loss.
    uint64_t cachedBytes;
    /// Whether the device may stop working once the program's statics are being destroyed.
    bool endsEarly;
  };

  explicit ChainRunner(const Limits& limits) : limits_(limits) {
    if (ignoresCost_) limits_.cachedBytes = 0;
  }

  const Limits& limits() const { return limits_; }
  /// Whether every chain that can run as one pass should.
  bool ignoresCost() const { return ignoresCost_; }
  /// Whether a launch could be a step.
  virtual bool takes(const abi::Kernel& kernel) const = 0;
  /// The time that a chain with stencils would take, in a unit of the runner's own, and infinite
  /// if it cannot run as one pass.
  virtual double estimate(const Chain& /*chain*/) {
    return std::numeric_limits<double>::infinity();
  }
  /// Whether it will run this chain now. A runner that has to prepare itself takes a refusal into
  /// account, so it is asked once for each run. `fold` is the kernel of a last step that reduces.
  virtual bool admit(const Chain& chain, const abi::Kernel* fold) = 0;
  /// The chain has been admitted. If this throws, it has written nothing.
  virtual void run(Chain& chain) = 0;

protected:
  ~ChainRunner() = default;

private:
  Limits limits_;
  bool ignoresCost_ = environment("BRT_FUSION") == "always";
};

}  // namespace brook::detail

#endif
