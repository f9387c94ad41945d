#include "devices/cpu/scratch.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/fail.h"
#include "base/host_memory.h"
#include "base/layout.h"

namespace brook::detail {

std::byte* Scratch::reserve(uint64_t bytes, uint64_t margin) {
  if (start_ && bytes <= bytes_ && margin <= margin_) return start_;
  release();
  bytes_ = roundUp(std::max(bytes, bytes_), kHugePageSize);
  margin_ = roundUp(std::max(margin, margin_), kHugePageSize);
  mappedBytes_ = bytes_ + 2 * margin_ + kHugePageSize;
  void* mapping =
      mmap(nullptr, mappedBytes_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping != MAP_FAILED) {
    mapping_ = static_cast<std::byte*>(mapping);
    std::byte* start = mapping_ + margin_ + -reinterpret_cast<uintptr_t>(mapping) % kHugePageSize;
    if (mprotect(start, bytes_, PROT_READ | PROT_WRITE) == 0) start_ = start;
  }
  if (!start_) {
    release();
    bytes_ = margin_ = 0;
    fail("out of memory: cpu has no room for the ", bytes, " bytes of a chain's temporaries");
  }
  madvise(start_, bytes_, MADV_HUGEPAGE);
  return start_;
}

void Scratch::release() noexcept {
  if (mapping_) munmap(mapping_, mappedBytes_);
  mapping_ = start_ = nullptr;
}

}  // namespace brook::detail
