#ifndef BROOK_DEVICE_BUFFER_POOL_H
#define BROOK_DEVICE_BUFFER_POOL_H

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "device/dispatch.h"

namespace brook::detail {

class BufferPool;
class Device;

/// Owns device memory, and gives it back to its pool. A device runs its work in order, so memory
/// may be reused while launches on it are still queued.
class Buffer {
public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  explicit operator bool() const { return memory_ != nullptr; }
  Memory memory() const { return memory_; }
  Device& device() const;

private:
  friend class BufferPool;

  Buffer(BufferPool& pool, Memory memory, uint64_t capacity)
      : pool_(&pool), memory_(memory), capacity_(capacity) {}
  void swap(Buffer& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(memory_, other.memory_);
    std::swap(capacity_, other.capacity_);
  }

  BufferPool* pool_ = nullptr;
  Memory memory_ = nullptr;
  uint64_t capacity_ = 0;
};

// Note [Idle memory]
// The pool keeps released buffers by size class, so that a steady loop never asks the device for
// memory. It keeps only so much beside what is in use, so that a program's memory follows its
// streams down. A loop that drops all its streams on each turn shows itself by asking again for
// what was given back, and that much more is then kept, until `brook::finish`.

class BufferPool {
public:
  explicit BufferPool(Device& device) : device_(device) {}

  /// The contents are unspecified. The buffer of a stream has `stepBytes`: those of one step along
  /// its outermost axis.
  Buffer acquire(uint64_t bytes, uint64_t stepBytes = 0);

  /// Valid memory for a parameter that the kernel will not touch.
  Memory placeholder();

  /// Gives back what the streams that are alive do not justify.
  void shrink() { giveBackBeyond(0); }
  /// Gives back all that is idle, and waits until the device has let go of it.
  void makeRoom();

private:
  friend class Buffer;

  Memory allocate(uint64_t capacity);
  void release(Memory memory, uint64_t capacity) noexcept;
  void giveBackBeyond(uint64_t extraBytes);
  void trimTo(uint64_t idleBytes);

  Device& device_;
  std::map<uint64_t, std::vector<Memory>> idle_;
  uint64_t idleBytes_ = 0;
  uint64_t usedBytes_ = 0;
  uint64_t peakUsedBytes_ = 0;
  /// What has been given back and not yet asked for again, and what has been.
  uint64_t givenBackBytes_ = 0;
  uint64_t missedBytes_ = 0;
  Buffer placeholder_;
};

inline Buffer::~Buffer() {
  if (memory_) pool_->release(memory_, capacity_);
}

inline Device& Buffer::device() const { return pool_->device_; }

}  // namespace brook::detail

#endif
