// Brook+'s error handling: a stream keeps its errors, and passes them on to what is made from it.
#ifndef BROOK_COMPAT_ERROR_LOG_H
#define BROOK_COMPAT_ERROR_LOG_H

#include "brook/call.h"

namespace brook::detail {

/// Makes the call through `proceed`, unless a stream that it reads has an error. A failure goes to
/// the logs of its streams, and is thrown only if one that it leaves stale has no log.
void callRecordingErrors(const CallRequest& request, void (*proceed)(const CallRequest&));

}  // namespace brook::detail

#endif
