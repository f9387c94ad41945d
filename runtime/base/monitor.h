// How threads take turns in the runtime.
#ifndef BROOK_BASE_MONITOR_H
#define BROOK_BASE_MONITOR_H

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <span>

namespace brook::detail {

// Note [Turns]
// One lock guards all the runtime's records. A public function holds it as a Turn, and lets go of
// it whenever it waits for a device or runs a large kernel. What must not change meanwhile, it has
// claimed: all its streams at the start, and later perhaps the right to run deferred calls. Whoever
// has that right waits for no other claim, so there is no cycle.
//
// The lock is not recursive, and dropping a handle takes it. So no handle may die within a turn.

class Monitor {
public:
  /// Runs `wait`, which must touch nothing that the lock guards, without the lock.
  void unlocked(const auto& wait) {
    struct Relock {
      ~Relock() { mutex.lock(); }
      std::mutex& mutex;
    };
    mutex_.unlock();
    const Relock relock{mutex_};
    wait();
  }

  /// Takes the lock once no operation is half done, and lets no other thread start one.
  void stopOthers();
  void resumeOthers();
  void resumeInChild();

private:
  friend class Turn;
  friend class Claims;

  void waitUntil(const auto& isReady) {
    if (isReady()) return;
    std::unique_lock lock(mutex_, std::adopt_lock);
    ++waiters_;
    changed_.wait(lock, isReady);
    --waiters_;
    lock.release();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned waiters_ = 0;
  unsigned claimants_ = 0;
  unsigned stops_ = 0;
};

class Turn {
public:
  explicit Turn(Monitor& monitor) : lock_(monitor.mutex_) {
    monitor.waitUntil([&] { return monitor.stops_ == 0; });
  }

private:
  std::lock_guard<std::mutex> lock_;
};

/// Something that one thread at a time may use.
class Claimable {
  friend class Claims;
  bool isClaimed_ = false;
};

/// Waits until all of `wanted` are free, and holds them. It lives within a turn.
class Claims {
public:
  Claims(Monitor& monitor, std::span<Claimable* const> wanted) : monitor_(monitor), held_(wanted) {
    monitor.waitUntil([&] { return std::ranges::none_of(held_, &Claimable::isClaimed_); });
    for (Claimable* each : held_) each->isClaimed_ = true;
    ++monitor.claimants_;
  }
  Claims(Monitor& monitor, Claimable& wanted)
      : monitor_(monitor), only_(&wanted), held_(&only_, 1) {
    monitor.waitUntil([&] { return !wanted.isClaimed_; });
    wanted.isClaimed_ = true;
    ++monitor.claimants_;
  }
  Claims(const Claims&) = delete;
  Claims& operator=(const Claims&) = delete;
  ~Claims() {
    for (Claimable* each : held_) each->isClaimed_ = false;
    --monitor_.claimants_;
    if (monitor_.waiters_ != 0) monitor_.changed_.notify_all();
  }

private:
  Monitor& monitor_;
  Claimable* only_ = nullptr;
  std::span<Claimable* const> held_;
};

}  // namespace brook::detail

#endif
