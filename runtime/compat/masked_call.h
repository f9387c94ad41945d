// Runs a kernel under a write mask, and counts what it writes.
#ifndef BROOK_COMPAT_MASKED_CALL_H
#define BROOK_COMPAT_MASKED_CALL_H

#include <cstdint>

#include "base/host_vector.h"
#include "call/call.h"

namespace brook::detail {

struct Mask {
  Extents extents = {};
  /// Row-major.
  HostVector<bool> flags;
  bool isTesting = false;
  bool isSetting = false;
};

/// Launches a call that has an output, and returns how many elements it wrote. `mask` may be null.
uint64_t launchMasked(Call& call, Mask* mask);

}  // namespace brook::detail

#endif
