// What the context does as the process forks, unloads code, and exits.
#include "api/context.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "api/devices.h"
#include "base/fail.h"
#include "device/registry.h"

namespace brook::detail {
namespace {

/// From the context's birth until the process starts to exit.
std::atomic<bool> isRunning = false;

void prepareFork() {
  context().host.monitor.stopOthers();
  context().host.profiler.prepareFork();
}

void resumeInParent() { context().host.monitor.resumeOthers(); }

void resumeInChild() {
  for (Backend* backend : backends()) backend->forgetParent();
  context().job.forgetParent();
  context().defaultDevice = nullptr;
  context().host.profiler.forgetParent();
  context().host.monitor.resumeInChild();
}

void prepareExit() {
  isRunning = false;
  const Turn turn = takeTurn();
  context().host.profiler.close();
}

// Note [Leaving the drivers]
// A driver makes its statics as it is used, so they are destroyed before those that the program
// made earlier, and before its earlier atexit handlers run. Those may still use streams. So as the
// main thread begins to exit, which its thread_local objects learn first, the drivers' buffers are
// copied to the host, and all later calls run on the device that is left. Under MPI, or if the host
// has no room, the drivers stay in use.
void leaveDrivers() noexcept {
  Context& shared = context();
  shared.host.monitor.stopOthers();
  try {
    shared.fusion.flush("the program is ending");
    for (Backend* backend : backends()) backend->retire();
    openLastDevice();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the drivers stay in use.
  }
  shared.host.monitor.resumeOthers();
}

bool mustLeaveDrivers() {
  const Turn turn = takeTurn();
  const auto endsEarly = [](Device* device) { return device->chainRunner().limits().endsEarly; };
  return !context().job.isWanted() && std::ranges::any_of(context().openDevices, endsEarly);
}

struct EndOfMainThread {
  ~EndOfMainThread() {
    if (!isRunning || gettid() != getpid() || !mustLeaveDrivers()) return;
    // What the drivers keep for this thread has been destroyed already.
    try {
      std::thread(leaveDrivers).join();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): they stay in use.
    }
  }
};

[[gnu::constructor]] void watchLoadingThread() { thread_local const EndOfMainThread end; }

}  // namespace

Context::Context() {
  pthread_atfork(prepareFork, resumeInParent, resumeInChild);
  if (job.isWanted()) {
    // Not when the job is joined: statics that hold streams are destroyed before this runs.
    on_exit([](int status, void*) { context().job.leave(status); }, nullptr);
    beforeFatalExit([] { context().job.leave(EXIT_FAILURE); });
  } else {
    host.profiler.open(0);
  }
  std::atexit(prepareExit);
  isRunning = true;
}

}  // namespace brook::detail

void brook::abi::brook_retire_module(const Module* module) noexcept {
  // At exit nobody is left to read the results.
  if (!detail::isRunning) return;
  const detail::Turn turn = detail::takeTurn();
  detail::context().fusion.retire(*module);
}
