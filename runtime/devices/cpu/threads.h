// The threads that a launch is divided among.
#ifndef BROOK_DEVICES_CPU_THREADS_H
#define BROOK_DEVICES_CPU_THREADS_H

#include <cstdint>
#include <memory>

namespace brook::detail {

/// Several of the program's threads may use it at once.
class Threads {
public:
  virtual ~Threads() = default;

  virtual unsigned count() const = 0;

  /// Calls `body(begin, end)` once for each `grain` of [0, length). A lone task runs on this
  /// thread.
  template <class Body>
  void parallelFor(uint64_t length, uint64_t grain, const Body& body) {
    if (length <= grain) {
      body(0, length);
      return;
    }
    const auto task = [&](uint64_t index) {
      const uint64_t begin = index * grain;
      body(begin, length - begin < grain ? length : begin + grain);
    };
    const auto call = [](const void* context, uint64_t index) {
      (*static_cast<decltype(&task)>(context))(index);
    };
    run((length - 1) / grain + 1, call, &task);
  }

protected:
  using Task = void(const void* context, uint64_t index);

private:
  virtual void run(uint64_t tasks, Task* task, const void* context) = 0;
};

// A count of 0 means one thread for each core.

/// oneTBB's workers, which the program may be using too.
std::shared_ptr<Threads> makeTbbThreads(unsigned count);
/// What libbrook-tbb.so exports for that.
extern "C" __attribute__((visibility("default"))) Threads* brook_new_tbb_threads(unsigned count);

/// Threads that are started for each launch. oneTBB's workers do not survive a fork, and TSan
/// cannot see how it orders its tasks.
std::shared_ptr<Threads> makePlainThreads(unsigned count);

}  // namespace brook::detail

#endif
