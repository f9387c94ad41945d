// All that steers a call beside its arguments. Programs do not use this header themselves.
#ifndef BROOK_CALL_OPTIONS_H
#define BROOK_CALL_OPTIONS_H

#include <stdint.h>

#include "brook/vector_types.h"

namespace brook::detail {

/// The instances to run, with x first. Without a size, they reach to the domain's end.
struct LaunchRange {
  static constexpr LaunchRange of(uint4 offset, uint4 size) { return {offset, size, true, true}; }

  constexpr bool isGiven() const { return hasOffset || hasSize; }

  uint4 offset = 0;
  uint4 size = 0;
  bool hasOffset = false;
  bool hasSize = false;
};

/// What a kernel's loops touch, where no footprint can say. Several ranks can then share the call.
struct Chunking {
  /// Of a dense gather or scatter, unit i touches only the elements [i * length + low,
  /// (i + 1) * length + high) in row-major order, once those are clamped. The chunks of a scatter
  /// do not overlap, and the first and the last reach to its ends.
  struct Chunk {
    const char* parameter = nullptr;
    int64_t length = 0;
    int64_t low = 0;
    int64_t high = 0;
  };

  /// The units are the instances along this axis, or the work-groups if the kernel has any.
  unsigned axis = 0;
  Chunk chunks[4] = {};
};

struct CallOptions {
  LaunchRange range;
  /// If not 0, about how many operations an instance takes. It replaces brcc's guess, which cannot
  /// know how long a loop is, when a CPU divides the call among threads.
  uint64_t instanceCost = 0;
  const Chunking* chunking = nullptr;
};

}  // namespace brook::detail

#endif
