// The state that all threads share.
#ifndef BROOK_API_RUNTIME_H
#define BROOK_API_RUNTIME_H

#include <mutex>
#include <vector>

#include "api/error_recorder.h"
#include "brook/control.h"
#include "call/call.h"
#include "device/device.h"
#include "device/profiler.h"
#include "fusion/fusion.h"

namespace brook::detail {

// Note [One lock]
// Every public function that touches a stream's contents or a device holds Runtime::mutex, and
// nothing below them locks. A large call uses every core by itself, so little is lost by running
// the calls of several threads one after another.

struct Runtime {
  /// Recursive, because dropping a stream's last handle takes it too.
  std::recursive_mutex mutex;
  Device* defaultDevice = nullptr;
  std::vector<Device*> openDevices;
  /// The call in progress, kept here so that its vectors keep their capacity.
  Call call;
  /// Set once a program uses a write mask or query. Returns whether it has run the call itself.
  bool (*interceptMap)(Call&) = nullptr;
  Fusion fusion;
  Profiler profiler;
  ErrorRecorder* errorRecorder = nullptr;
  Counters counters = {};
};

/// Made on first use and never destroyed, since streams may be made before main and outlive it.
inline Runtime& runtime() {
  static Runtime& instance = *new Runtime;
  return instance;
}

[[nodiscard]] inline std::lock_guard<std::recursive_mutex> lockRuntime() {
  return std::lock_guard(runtime().mutex);
}

}  // namespace brook::detail

#endif
