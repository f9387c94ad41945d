#include "base/host_memory.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>

#include "base/layout.h"

namespace brook::detail {
namespace {

constexpr uint64_t kAlignment = 256;

// Streams that start at the same offset in their huge pages fight for the same cache sets, and a
// load from one seems to depend on a store to another. So each block starts a little further in.
constexpr uint64_t kStaggerStep = 4096 + 5 * kAlignment;
constexpr uint64_t kStaggerCount = 16;

uint64_t mappedSize(uint64_t bytes) {
  return roundUp(bytes + kStaggerCount * kStaggerStep, sysconf(_SC_PAGESIZE));
}

std::byte* mapAlignedToHugePage(uint64_t size) {
  void* mapping = mmap(nullptr, size + kHugePageSize, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const uint64_t lead = -reinterpret_cast<uintptr_t>(mapping) % kHugePageSize;
  std::byte* start = static_cast<std::byte*>(mapping) + lead;
  if (lead != 0) munmap(mapping, lead);
  munmap(start + size, kHugePageSize - lead);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

}  // namespace

void* allocateHostMemory(uint64_t bytes) {
  if (bytes < kHugePageSize) return std::aligned_alloc(kAlignment, roundUp(bytes, kAlignment));
  static std::atomic<unsigned> blocks;
  std::byte* start = mapAlignedToHugePage(mappedSize(bytes));
  return start ? start + blocks++ % kStaggerCount * kStaggerStep : nullptr;
}

void freeHostMemory(void* memory, uint64_t bytes) noexcept {
  if (bytes < kHugePageSize) {
    std::free(memory);
    return;
  }
  const uint64_t stagger = reinterpret_cast<uintptr_t>(memory) % kHugePageSize;
  munmap(static_cast<std::byte*>(memory) - stagger, mappedSize(bytes));
}

uint64_t hostMemorySize() {
  struct sysinfo info = {};
  if (sysinfo(&info) != 0) return INT64_MAX;
  return (uint64_t{info.totalram} + info.totalswap) * info.mem_unit;
}

uint64_t hostStreamingBytes() {
  // A server reports the cache of a whole socket, of which one program seldom gets more than this.
  constexpr long kMost = 32L << 20;
  constexpr long kLeast = 8L << 20;
  const long lastLevel = sysconf(_SC_LEVEL3_CACHE_SIZE);
  return lastLevel > 0 ? std::clamp(lastLevel, kLeast, kMost) : kMost;
}

}  // namespace brook::detail
