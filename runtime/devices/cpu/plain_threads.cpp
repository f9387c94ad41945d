#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "devices/cpu/threads.h"

namespace brook::detail {
namespace {

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

class PlainThreads final : public Threads {
public:
  explicit PlainThreads(unsigned count) : count_(count != 0 ? count : usableCores()) {}

  unsigned count() const override { return count_; }

private:
  void run(uint64_t tasks, Task* task, const void* context) override {
    std::atomic<uint64_t> next = 0;
    const auto work = [&] {
      for (uint64_t index = next++; index < tasks; index = next++) task(context, index);
    };
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < std::min<uint64_t>(count_, tasks)) helpers.emplace_back(work);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // Tasks have begun, so the threads that did start must do them all.
    }
    work();
  }

  unsigned count_;
};

}  // namespace

std::shared_ptr<Threads> makePlainThreads(unsigned count) {
  return std::make_shared<PlainThreads>(count);
}

}  // namespace brook::detail
