#ifndef BROOK_DEVICE_HOST_H
#define BROOK_DEVICE_HOST_H

#include <optional>

#include "base/monitor.h"
#include "brook/counters.h"
#include "device/profiler.h"

namespace brook::detail {

inline constexpr unsigned kMostThreads = 1024;

/// What all devices share. The context owns it, and the layers below reach it through a device.
struct Host {
  Monitor monitor;
  Profiler profiler;
  Counters counters = {};
  /// How many threads the program wants a device that computes on the host to use, and 0 for one
  /// on each core.
  std::optional<unsigned> threadCount;
  /// Where several ranks share a machine: this one's share of its cores, and its number among them.
  /// Both are 0 otherwise.
  unsigned ownCores = 0;
  unsigned placeOnMachine = 0;
};

}  // namespace brook::detail

#endif
