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

/// Keeps released buffers by size class, so that a steady loop never asks the device for memory.
class BufferPool {
public:
  explicit BufferPool(Device& device) : device_(device) {}

  /// The contents are unspecified.
  Buffer acquire(uint64_t bytes);

  /// Valid memory for a parameter that the kernel will not touch.
  Memory placeholder();

private:
  friend class Buffer;

  Memory allocate(uint64_t capacity);
  void release(Memory memory, uint64_t capacity) noexcept;
  void trimTo(uint64_t idleBytes);

  Device& device_;
  std::map<uint64_t, std::vector<Memory>> idle_;
  uint64_t idleBytes_ = 0;
  uint64_t usedBytes_ = 0;
  uint64_t peakUsedBytes_ = 0;
  Buffer placeholder_;
};

inline Buffer::~Buffer() {
  if (memory_) pool_->release(memory_, capacity_);
}

inline Device& Buffer::device() const { return pool_->device_; }

}  // namespace brook::detail

#endif
