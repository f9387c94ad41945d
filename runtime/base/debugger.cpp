#include "base/debugger.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <string>

#include "base/environment.h"
#include "base/fail.h"

namespace brook::detail {
namespace {

using Clock = std::chrono::steady_clock;

/// A debugger can attach at any time, but to ask costs more than a small call.
constexpr std::chrono::milliseconds kTimeBetweenQuestions{100};

/// A tracer such as strace is there to see the program as it is.
bool isTracedByDebugger() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") continue;
  if (!(status >> word) || word == "0") return false;
  std::string name;
  std::getline(std::ifstream("/proc/" + word + "/comm"), name);
  return name.find("gdb") != std::string::npos || name.find("lldb") != std::string::npos;
}

bool isDebuggerAttached() {
  static constinit std::atomic<Clock::time_point> nextQuestion{Clock::time_point::min()};
  static constinit std::atomic<bool> isAttached{false};
  if (const Clock::time_point now = Clock::now(); now >= nextQuestion.load()) {
    isAttached = isTracedByDebugger();
    nextQuestion = now + kTimeBetweenQuestions;
  }
  return isAttached;
}

}  // namespace

bool isDebugged(const abi::Kernel& kernel) {
  if (std::ranges::count(kernel.main.debug, nullptr) == abi::kLevelCount) return false;
  static const std::string& setting = *new std::string(environment("BRT_DEBUG"));
  if (setting.empty()) return isDebuggerAttached();
  if (setting != "0" && setting != "1") fail("BRT_DEBUG must be 0 or 1, not '", setting, "'");
  return setting == "1";
}

}  // namespace brook::detail
