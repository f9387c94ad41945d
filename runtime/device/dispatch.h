// The work that a device is given: everything is checked and bound by now.
#ifndef BROOK_DEVICE_DISPATCH_H
#define BROOK_DEVICE_DISPATCH_H

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "base/float_mode.h"
#include "base/layout.h"
#include "brook/abi.h"
#include "brook/call_options.h"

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
    chunking = nullptr;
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

  abi::View viewOf(const abi::Parameter& parameter) const {
    abi::View view;
    std::memcpy(&view, block.data() + parameter.offset, sizeof view);
    return view;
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
  /// See CallOptions::chunking. It lasts only until the call returns.
  const Chunking* chunking = nullptr;
  /// That of the calling thread, at the call.
  FloatMode floatMode;
  std::vector<std::byte> block;
  std::vector<Memory> buffers;
  std::vector<Seed> seeds;
};

inline std::span<const abi::Parameter> parametersOf(const abi::Kernel& kernel) {
  return {kernel.parameters, kernel.parameterCount};
}

inline bool hasBuffer(const abi::Parameter& parameter) {
  return parameter.role != abi::Role::Constant && parameter.role != abi::Role::Iterator;
}

/// See abi::Kernel::work.
inline uint32_t workOf(const abi::Kernel& kernel) {
  return kernel.work != 0 ? kernel.work : kernel.main.cost;
}

}  // namespace brook::detail

#endif
