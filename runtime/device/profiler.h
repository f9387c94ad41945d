// BRT_PROFILE and BRT_TRACE.
#ifndef BROOK_DEVICE_PROFILER_H
#define BROOK_DEVICE_PROFILER_H

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <string_view>

#include "device/device.h"

namespace brook::detail {

class Profiler {
public:
  Profiler();

  bool isEnabled() const { return printsSummary_ || trace_; }

  /// Does `work`, which moves about `bytes` on `device`. If profiling is on, waits for the device
  /// and records the time.
  void measure(Device& device, std::string_view name, uint64_t bytes, auto work) {
    if (!isEnabled()) {
      work();
      return;
    }
    device.finish();
    const Clock::time_point start = Clock::now();
    work();
    device.finish();
    record(name, bytes, start);
  }

private:
  using Clock = std::chrono::steady_clock;

  struct Total {
    uint64_t calls = 0;
    uint64_t bytes = 0;
    std::chrono::nanoseconds time{};
  };

  void record(std::string_view name, uint64_t bytes, Clock::time_point start);
  void printSummary() const;
  void close();

  bool printsSummary_ = false;
  std::FILE* trace_ = nullptr;
  Clock::time_point origin_ = Clock::now();
  std::map<std::string, Total, std::less<>> totals_;
};

}  // namespace brook::detail

#endif
