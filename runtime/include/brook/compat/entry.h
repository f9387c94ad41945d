// Where a program's own kernels enter the runtime. Programs do not use this header themselves.
#ifndef BROOK_COMPAT_ENTRY_H
#define BROOK_COMPAT_ENTRY_H

#include "brook/call.h"
#include "brook/export.h"

namespace brook::detail {

/// Submits a call under what the program has set up beside it: a pending range, a write mask or
/// query, streams that record their errors, and streams of another width.
BROOK_API void call(const CallRequest& request);

// Brook+ sets the range of a kernel object's next call on the object. These hold it for the thread.
BROOK_API void setObjectOffset(abi::Digest object, uint4 offset);
BROOK_API void setObjectSize(abi::Digest object, uint4 size);
BROOK_API LaunchRange takeObjectRange(abi::Digest object);

}  // namespace brook::detail

#endif
