// Runs a kernel under a write mask, and counts what it writes.
#ifndef BROOK_COMPAT_MASKED_CALL_H
#define BROOK_COMPAT_MASKED_CALL_H

#include <cstdint>

#include "base/host_vector.h"
#include "base/layout.h"
#include "brook/call.h"

namespace brook::detail {

/// Threads may share one, so it is used within a turn.
struct Mask {
  Extents extents = {};
  /// Row-major.
  HostVector<bool> flags;
  bool isTesting = false;
  bool isSetting = false;
};

/// Submits a call, and returns how many elements of its outputs it wrote. `mask` may be null.
uint64_t submitMasked(const CallRequest& request, Mask* mask);

}  // namespace brook::detail

#endif
