// BrookGPU's functions for starting and stopping the runtime. No program needs to call them.
#ifndef BROOK_COMPAT_SESSION_H
#define BROOK_COMPAT_SESSION_H

#include "brook/export.h"

namespace brook {

/// "cpu" and "opencl" choose the program's device. Null and the names of the old back ends leave
/// the choice to BRT_RUNTIME. The graphics context is ignored.
BROOK_API void initialize(const char* name, void* context = nullptr);

/// Opens the device now and not at its first use. Large streams need no address translation.
BROOK_API void createRuntime(bool translatesAddresses);

/// Waits for all work, and forgets the choice of `initialize`. Streams stay valid.
BROOK_API void finalize();

/// The names of the devices, and then null.
BROOK_API const char** runtimeTargets();

/// These handed a graphics context to the runtime and back. There is none to share.
inline void bind() {}
inline void unbind() {}

/// A clock that never goes back. It does not wait for the device.
BROOK_API long long microseconds();

}  // namespace brook

#endif
