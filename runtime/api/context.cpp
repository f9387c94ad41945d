// What the context does as the process forks, unloads code, and exits.
#include "api/context.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "base/fail.h"
#include "device/registry.h"

namespace brook::detail {
namespace {

/// From the context's birth until the process starts to exit.
std::atomic<bool> isRunning = false;

void prepareFork() {
  context().host.monitor.prepareFork();
  context().host.profiler.prepareFork();
}

void resumeInParent() { context().host.monitor.resumeInParent(); }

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
