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

struct CallOptions {
  LaunchRange range;
  /// If not 0, about how many operations an instance takes. It replaces brcc's guess, which cannot
  /// know how long a loop is, when a CPU divides the call among threads.
  uint64_t instanceCost = 0;
};

}  // namespace brook::detail

#endif
