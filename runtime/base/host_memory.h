// Memory for devices that compute in the host's address space.
#ifndef BROOK_BASE_HOST_MEMORY_H
#define BROOK_BASE_HOST_MEMORY_H

#include <cstdint>

namespace brook::detail {

inline constexpr uint64_t kHugePageSize = uint64_t{2} << 20;

/// Aligned to 256 bytes, or null if memory is exhausted. Large blocks lie in huge pages.
void* allocateHostMemory(uint64_t bytes);
void freeHostMemory(void* memory, uint64_t bytes) noexcept;

/// Physical memory and swap together.
uint64_t hostMemorySize();

struct CacheSizes {
  /// The largest cache that a core has to itself.
  uint64_t privateBytes;
  /// What a program can expect of the one that all cores share.
  uint64_t sharedBytes;
};

CacheSizes hostCacheSizes();

/// As memcpy, for a target that will not be read soon.
void copyPastCache(void* target, const void* source, uint64_t bytes);
/// Other threads may see such copies only after this.
void publishCopies();

}  // namespace brook::detail

#endif
