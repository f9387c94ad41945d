#include "base/host_memory.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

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
  // Only a rank asks for more than the machine has, and it touches just its own slab.
  const int flags = size > hostMemorySize() ? MAP_NORESERVE : 0;
  void* mapping = mmap(nullptr, size + kHugePageSize, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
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

CacheSizes hostCacheSizes() {
  constexpr long kUsualPrivate = 512L << 10;
  // A server reports the cache of a whole socket, of which one program seldom gets more than this.
  constexpr long kMostShared = 32L << 20;
  constexpr long kLeastShared = 8L << 20;
  const long second = sysconf(_SC_LEVEL2_CACHE_SIZE);
  const long last = sysconf(_SC_LEVEL3_CACHE_SIZE);
  return {
      static_cast<uint64_t>(second > 0 ? second : kUsualPrivate),
      static_cast<uint64_t>(last > 0 ? std::clamp(last, kLeastShared, kMostShared) : kMostShared)};
}

void copyPastCache(void* target, const void* source, uint64_t bytes) {
  auto* to = static_cast<std::byte*>(target);
  const auto* from = static_cast<const std::byte*>(source);
  uint64_t done = 0;
#if defined(__x86_64__)
  constexpr uint64_t kLine = 64;
  done = std::min(-reinterpret_cast<uintptr_t>(to) % kLine, bytes);
  std::memcpy(to, from, done);
  for (const uint64_t end = bytes - (bytes - done) % kLine; done < end; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

void publishCopies() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

}  // namespace brook::detail
