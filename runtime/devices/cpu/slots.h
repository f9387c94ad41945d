#ifndef BROOK_DEVICES_CPU_SLOTS_H
#define BROOK_DEVICES_CPU_SLOTS_H

#include <atomic>
#include <cstddef>
#include <vector>

namespace brook::detail {

/// Numbers the tasks that run at once, so that each can have a workspace to itself.
class Slots {
public:
  explicit Slots(unsigned count) : slots_(count) {}

  size_t count() const { return slots_.size(); }

  /// Calls `work(slot)`. A thread mostly gets the one whose memory is still in its cache.
  void lend(const auto& work) {
    size_t index = favourite % count();
    while (slots_[index].isTaken.test_and_set(std::memory_order_acquire))
      index = (index + 1) % count();
    favourite = index;
    work(index);
    slots_[index].isTaken.clear(std::memory_order_release);
  }

private:
  struct alignas(64) Slot {
    std::atomic_flag isTaken;
  };

  static inline constinit thread_local size_t favourite = 0;
  std::vector<Slot> slots_;
};

}  // namespace brook::detail

#endif
