#ifndef BROOK_COMPAT_WRITE_STATE_H
#define BROOK_COMPAT_WRITE_STATE_H

#include <atomic>

#include "brook/call.h"

namespace brook::detail {

/// Whether any thread has ever bound a mask or begun a query. Other programs need not look.
inline std::atomic<bool> hasWriteControl = false;

/// Submits a call under this thread's mask and queries.
void submitUnderWriteControl(const CallRequest& request);

}  // namespace brook::detail

#endif
