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

/// See Device::Traits::streamingBytes.
uint64_t hostStreamingBytes();

}  // namespace brook::detail

#endif
