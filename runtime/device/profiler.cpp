#include "device/profiler.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstring>
#include <utility>
#include <vector>

#include "base/environment.h"
#include "base/fail.h"

namespace brook::detail {
namespace {

/// JSON needs a point, whatever the locale would print.
std::string inMicroseconds(std::chrono::nanoseconds time) {
  return concat(time.count() / 1000, ".", std::to_string(1000 + time.count() % 1000).substr(1));
}

}  // namespace

void Profiler::open(unsigned rank) {
  const std::string_view profile = environment("BRT_PROFILE");
  printsSummary_ = rank == 0 && !profile.empty() && profile != "0";
  std::string path(environment("BRT_TRACE"));
  if (path.empty()) return;
  if (rank != 0) path += concat(".", rank);
  trace_ = std::fopen(path.c_str(), "we");
  if (trace_) {
    std::fprintf(trace_, R"([{"name":"process_name","ph":"M","pid":%d,"args":{"name":"brook"}})",
                 getpid());
  } else {
    std::fprintf(stderr, "brook: warning: cannot write the trace '%s': %s\n", path.c_str(),
                 std::strerror(errno));
  }
}

void Profiler::record(std::string_view name, uint64_t bytes, Clock::time_point start) {
  const std::chrono::nanoseconds time = Clock::now() - start;
  const auto total = totals_.try_emplace(std::string(name)).first;
  ++total->second.calls;
  total->second.bytes += bytes;
  total->second.time += time;
  if (!trace_) return;
  // Names are made of identifiers and template arguments, so they need no escapes.
  const std::string event =
      concat(R"({"name":")", name, R"(","ph":"X","pid":)", getpid(), R"(,"tid":)", gettid(),
             R"(,"ts":)", inMicroseconds(start - origin_), R"(,"dur":)", inMicroseconds(time),
             R"(,"args":{"bytes":)", bytes, "}}");
  std::fprintf(trace_, ",\n%s", event.c_str());
}

void Profiler::noteChainEnd(std::string_view chain, std::string_view reason) {
  ++chainEnds_[concat("after ", chain, ": ", reason)];
}

void Profiler::printSummary() const {
  std::vector<std::pair<std::string, Total>> rows(totals_.begin(), totals_.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.time; });
  std::fflush(stdout);
  std::fprintf(stderr, "%12s %10s %10s  %s\n", "time (ms)", "calls", "GB/s", "kernel or transfer");
  for (const auto& [name, total] : rows) {
    const auto nanoseconds = static_cast<double>(std::max<int64_t>(total.time.count(), 1));
    std::fprintf(stderr, "%12.3f %10" PRIu64 " %10.2f  %s\n", nanoseconds / 1e6, total.calls,
                 static_cast<double>(total.bytes) / nanoseconds, name.c_str());
  }
  if (!chainEnds_.empty()) std::fprintf(stderr, "\n%12s  %s\n", "times", "why a chain ended");
  for (const auto& [text, count] : chainEnds_)
    std::fprintf(stderr, "%12" PRIu64 "  %s\n", count, text.c_str());
}

void Profiler::close() {
  if (std::exchange(printsSummary_, false)) printSummary();
  if (std::FILE* trace = std::exchange(trace_, nullptr)) {
    std::fputs("]\n", trace);
    std::fclose(trace);
  }
}

void Profiler::prepareFork() {
  if (trace_) std::fflush(trace_);
}

void Profiler::forgetParent() {
  printsSummary_ = false;
  if (trace_) std::fclose(std::exchange(trace_, nullptr));
}

}  // namespace brook::detail
