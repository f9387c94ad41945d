// What a thread has chosen for its later operations. Each reads this once, as it enters.
#ifndef BROOK_API_THREAD_SETTINGS_H
#define BROOK_API_THREAD_SETTINGS_H

#include <cstdint>
#include <new>

#include "brook/call_options.h"
#include "brook/error.h"

namespace brook::detail {

class Device;

struct ThreadSettings {
  /// Null for the default.
  Device* device = nullptr;
  /// What brook::launchDomain has left for the next call.
  LaunchRange nextRange;
  /// The errors that have been thrown to the program.
  uint64_t failures = 0;
};

inline constinit thread_local ThreadSettings threadSettings;

/// The call that a pending range was meant for may never come now, and no other must get it.
inline void noteFailure() noexcept {
  threadSettings.nextRange = {};
  ++threadSettings.failures;
}

/// Runs `operation`, and turns a lack of memory into a brook::error.
decltype(auto) reportingMemory(const auto& operation) {
  try {
    return operation();
  } catch (const std::bad_alloc&) {
    throw error("out of memory on the host");
  }
}

/// Runs the body of a public function.
decltype(auto) guarded(const auto& operation) {
  try {
    return reportingMemory(operation);
  } catch (...) {
    noteFailure();
    throw;
  }
}

}  // namespace brook::detail

#endif
