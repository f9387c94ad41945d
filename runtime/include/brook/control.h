// Waiting for the device, steering the runtime, and seeing what it did.
#ifndef BROOK_CONTROL_H
#define BROOK_CONTROL_H

#include "brook/call_options.h"
#include "brook/counters.h"
#include "brook/export.h"
#include "brook/vector_types.h"

namespace brook {

/// Returns when all work so far is done, and gives back memory that no stream is likely to need.
BROOK_API void finish();

/// Makes this thread's next call run over [offset, offset + size), with x first and unused sizes 1.
/// An error before that call cancels it.
BROOK_API void launchDomain(uint4 offset, uint4 size);

/// "cpu", or "opencl: " and the driver's name for the device that this thread's calls run on.
BROOK_API const char* deviceName();

/// Sets the number of threads that the cpu device divides a call among. 0 means one for each core.
BROOK_API void setCpuThreads(unsigned count);

BROOK_API Counters counters();

namespace detail {

/// What `launchDomain` has left for this thread, which is then forgotten.
BROOK_API LaunchRange takeLaunchDomain();

/// Whether this thread's kernels run with a work-item for each instance. See Note [Forms].
BROOK_API bool usesGpuForm();

BROOK_API int ownRank();
BROOK_API int ranksInJob();

}  // namespace detail

}  // namespace brook

#endif
