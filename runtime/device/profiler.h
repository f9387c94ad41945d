// BRT_PROFILE and BRT_TRACE.
#ifndef BROOK_DEVICE_PROFILER_H
#define BROOK_DEVICE_PROFILER_H

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <string_view>

namespace brook::detail {

class Profiler {
public:
  using Clock = std::chrono::steady_clock;

  /// Starts what the environment asks for. Only rank 0 prints a summary, and each has its own
  /// trace.
  void open(unsigned rank);

  bool isEnabled() const { return printsSummary_ || trace_; }

  /// Records work that has just ended.
  void record(std::string_view name, uint64_t bytes, Clock::time_point start);
  /// Records why no more calls joined a chain.
  void noteChainEnd(std::string_view chain, std::string_view reason);
  /// Prints the summary and ends the trace.
  void close();

  /// These leave the profile to the parent of a fork.
  void prepareFork();
  void forgetParent();

private:
  struct Total {
    uint64_t calls = 0;
    uint64_t bytes = 0;
    std::chrono::nanoseconds time{};
  };

  void printSummary() const;

  bool printsSummary_ = false;
  std::FILE* trace_ = nullptr;
  Clock::time_point origin_ = Clock::now();
  std::map<std::string, Total, std::less<>> totals_;
  std::map<std::string, uint64_t> chainEnds_;
};

}  // namespace brook::detail

#endif
