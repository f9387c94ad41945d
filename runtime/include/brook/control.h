// Waiting for the device, steering the next call, and seeing what the runtime did.
#ifndef BROOK_CONTROL_H
#define BROOK_CONTROL_H

#include <stdint.h>

#include "brook/export.h"
#include "brook/vector_types.h"

namespace brook {

/// Returns when all work so far is done.
BROOK_API void finish();

/// Makes this thread's next call run over [offset, offset + size), with x first and unused sizes 1.
BROOK_API void launchDomain(uint4 offset, uint4 size);

/// "cpu", or "opencl: " and the driver's name for the device that this thread's calls run on.
BROOK_API const char* deviceName();

/// Totals since the program started.
struct Counters {
  /// Passes over a domain. A fused chain is one, and a reduction may take several.
  uint64_t launches;
  /// Buffers that the pool had to ask a device for.
  uint64_t allocations;
  /// OpenCL programs built from source, and loaded from the disk cache.
  uint64_t builds;
  uint64_t cacheHits;
  /// Outputs that a fused chain kept in cache and did not write to memory.
  uint64_t skippedOutputs;
};

BROOK_API Counters counters();

namespace detail {

/// The halves of `launchDomain`. Without a size, a call runs from the offset to its domain's end.
BROOK_API void setLaunchOffset(uint4 offset);
BROOK_API void setLaunchSize(uint4 size);

/// Says about how many operations each instance of this thread's next call takes.
BROOK_API void setInstanceCost(uint64_t cost);

}  // namespace detail
}  // namespace brook

#endif
