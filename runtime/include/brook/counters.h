#ifndef BROOK_COUNTERS_H
#define BROOK_COUNTERS_H

#include <stdint.h>

namespace brook {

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
  /// The bytes of streams that this rank has sent to others.
  uint64_t bytesExchanged;
};

}  // namespace brook

#endif
