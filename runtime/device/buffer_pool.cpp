#include "device/buffer_pool.h"

#include <algorithm>
#include <bit>

#include "base/fail.h"
#include "device/device.h"

namespace brook::detail {
namespace {

constexpr uint64_t kSmallestClass = 256;
constexpr uint64_t kClassesPerDoubling = 8;
/// Idle memory that is kept however little is in use, and for each byte that is.
constexpr uint64_t kIdleAllowance = uint64_t{64} << 20;
constexpr uint64_t kIdlePerUsedByte = 2;

uint64_t sizeClassOf(uint64_t bytes) {
  const uint64_t step = std::max(kSmallestClass, std::bit_floor(bytes) / kClassesPerDoubling);
  return roundUp(std::max<uint64_t>(bytes, 1), step);
}

}  // namespace

Buffer BufferPool::acquire(uint64_t bytes, uint64_t stepBytes) {
  device_.requireRoomFor(bytes);
  const uint64_t capacity = std::min(sizeClassOf(bytes), device_.traits().largestBuffer);
  std::vector<Memory>& idle = idle_[capacity];
  Memory memory = nullptr;
  if (idle.empty()) {
    memory = allocate(capacity);
  } else {
    memory = idle.back();
    idle.pop_back();
    idleBytes_ -= capacity;
  }
  usedBytes_ += capacity;
  peakUsedBytes_ = std::max(peakUsedBytes_, usedBytes_);
  Buffer buffer(*this, memory, capacity);
  device_.noteAcquired(memory, bytes, stepBytes);
  return buffer;
}

Memory BufferPool::placeholder() {
  if (!placeholder_) placeholder_ = acquire(kSmallestClass);
  return placeholder_.memory();
}

void BufferPool::makeRoom() {
  trimTo(0);
  device_.finish();
}

Memory BufferPool::allocate(uint64_t capacity) {
  // Sizes that the program has moved on from must not pile up. And a GPU's driver may page
  // to the host's memory rather than fail.
  const uint64_t room = device_.traits().memoryBytes / 4 * 3;
  trimTo(std::min(std::max(kIdleAllowance, peakUsedBytes_),
                  room - std::min(room, usedBytes_ + capacity)));
  Memory memory = device_.allocate(capacity);
  if (!memory) {
    makeRoom();
    memory = device_.allocate(capacity);
  }
  if (!memory) {
    fail("out of memory: device '", device_.name(), "' cannot provide ", capacity,
         " bytes beside the ", usedBytes_, " in use");
  }
  ++device_.host().counters.allocations;
  const uint64_t missed = std::min(capacity, givenBackBytes_);
  givenBackBytes_ -= missed;
  missedBytes_ = std::min(missedBytes_ + missed, peakUsedBytes_);
  return memory;
}

void BufferPool::release(Memory memory, uint64_t capacity) noexcept {
  usedBytes_ -= capacity;
  try {
    idle_[capacity].push_back(memory);
    idleBytes_ += capacity;
  } catch (const std::bad_alloc&) {
    device_.deallocate(memory, capacity);
  }
  giveBackBeyond(missedBytes_);
}

void BufferPool::giveBackBeyond(uint64_t extraBytes) {
  const uint64_t limit = kIdleAllowance + kIdlePerUsedByte * usedBytes_ + extraBytes;
  const uint64_t before = idleBytes_;
  if (before <= limit) return;
  trimTo(limit);
  givenBackBytes_ += before - idleBytes_;
}

void BufferPool::trimTo(uint64_t idleBytes) {
  for (auto largest = idle_.rbegin(); largest != idle_.rend(); ++largest) {
    auto& [capacity, idle] = *largest;
    for (; idleBytes_ > idleBytes && !idle.empty(); idle.pop_back()) {
      device_.deallocate(idle.back(), capacity);
      idleBytes_ -= capacity;
    }
  }
}

}  // namespace brook::detail
