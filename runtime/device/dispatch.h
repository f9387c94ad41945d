// The work that a device is given: everything is checked and bound by now.
#ifndef BROOK_DEVICE_DISPATCH_H
#define BROOK_DEVICE_DISPATCH_H

#include <cstddef>
#include <cstring>
#include <vector>

#include "base/float_mode.h"
#include "base/layout.h"
#include "brook/abi.h"

namespace brook::detail {

/// A device's own handle to an allocation.
using Memory = void*;

/// One launch of one entry point. See Note [Argument block].
struct Dispatch {
  /// The old values of a whole output that has a new buffer. Each task copies its own part just
  /// before it runs, so the copy costs no pass over memory.
  struct Seed {
    unsigned slot;
    Memory source;
    uint64_t elementSize;
  };

  /// Starts on another kernel. The vectors keep their capacity, so a steady loop allocates nothing.
  void reset(const abi::Kernel& next) {
    kernel = &next;
    entry = &next.main;
    launch = {};
    instanceCost = 0;
    block.assign(roundUp(next.blockSize, alignof(uint64_t)), std::byte{});
    buffers.clear();
    seeds.clear();
  }

  void store(const abi::Parameter& parameter, const void* value, size_t size) {
    std::memcpy(block.data() + parameter.offset, value, size);
  }
  void store(const abi::Parameter& parameter, const abi::View& view) {
    store(parameter, &view, sizeof view);
  }

  /// Completes the block with `launch`, and returns it.
  const void* seal() {
    std::memcpy(block.data(), &launch, sizeof launch);
    return block.data();
  }

  const abi::Kernel* kernel = nullptr;
  const abi::Entry* entry = nullptr;
  abi::Launch launch = {};
  /// See CallOptions::instanceCost.
  uint64_t instanceCost = 0;
  /// That of the calling thread, at the call.
  FloatMode floatMode;
  std::vector<std::byte> block;
  std::vector<Memory> buffers;
  std::vector<Seed> seeds;
};

/// Launches that run together, a tile of elements at a time. Every step sees the elements in the
/// same row-major order. See Note [Fusion].
struct Chain {
  /// Makes one of a step's buffers a tile, which stays in cache.
  struct TileUse {
    unsigned slot;
    unsigned tile;
  };

  struct Step {
    Dispatch* dispatch;
    std::vector<TileUse> tiles;
    /// Unit u of the launch covers `unitLength` elements from `firstElement + u * unitLength`.
    /// The last may be short.
    uint64_t unitLength = 1;
    uint64_t firstElement = 0;
  };

  /// A stream in memory that steps read in the order of the elements.
  struct Source {
    Memory memory;
    uint64_t elementSize;
  };

  std::vector<Step> steps;
  std::vector<Source> sources;
  std::vector<uint32_t> tileElementSizes;
  /// The elements to run over. `begin` is a multiple of 64.
  uint64_t begin = 0;
  uint64_t end = 0;
};

}  // namespace brook::detail

#endif
