// All that the runtime uses of oneTBB. See Note [oneTBB is loaded late].
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <pthread.h>

#include <atomic>
#include <optional>

#include "devices/cpu/threads.h"

namespace brook::detail {
namespace {

std::atomic<bool> isExiting = false;

/// Loaded late, oneTBB is torn down before the program's statics, whose destructors may make calls.
/// This goes just before it.
const struct ExitWatch {
  ~ExitWatch() { isExiting = true; }
} kExitWatch;

/// At exit oneTBB destroys the thread's arena, under a lock that a worker may have held at a fork.
/// So a child inherits one more reference to that arena, and never drops it.
[[gnu::constructor]] void pinArenaAcrossForks() {
  static thread_local tbb::task_arena* pinned = nullptr;
  pthread_atfork(
      [] { pinned = isExiting ? nullptr : new tbb::task_arena(tbb::task_arena::attach()); },
      [] { delete pinned; }, nullptr);
}

class TbbThreads final : public Threads {
public:
  explicit TbbThreads(unsigned count) : count_(count) {
    if (count == 0 || isExiting) return;
    // This limit holds for the whole process, so it is only ever raised.
    if (count > static_cast<unsigned>(tbb::info::default_concurrency()))
      limit_.emplace(tbb::global_control::max_allowed_parallelism, count);
    arena_.emplace(static_cast<int>(count));
  }

  unsigned count() const override {
    if (isExiting) return 1;
    return arena_ ? count_ : tbb::this_task_arena::max_concurrency();
  }

private:
  void run(uint64_t tasks, Task* task, const void* context) override {
    if (isExiting) {
      for (uint64_t index = 0; index < tasks; ++index) task(context, index);
      return;
    }
    // The program may use oneTBB too. While this thread holds claims it must not take up one of the
    // program's tasks, and cancelling those must not cut a kernel short.
    const auto runIsolated = [&] {
      tbb::this_task_arena::isolate([&] {
        tbb::task_group_context group(tbb::task_group_context::isolated);
        tbb::parallel_for(
            uint64_t{0}, tasks, [&](uint64_t index) { task(context, index); },
            tbb::simple_partitioner(), group);
      });
    };
    arena_ ? arena_->execute(runIsolated) : runIsolated();
  }

  unsigned count_;
  std::optional<tbb::global_control> limit_;
  /// Without one, tasks run in the caller's arena.
  std::optional<tbb::task_arena> arena_;
};

}  // namespace

Threads* brook_new_tbb_threads(unsigned count) { return new TbbThreads(count); }

}  // namespace brook::detail
