#ifndef BROOK_BASE_HOST_VECTOR_H
#define BROOK_BASE_HOST_VECTOR_H

#include <memory>
#include <new>
#include <vector>

#include "base/fail.h"

namespace brook::detail {

template <class T>
struct ReportingAllocator {
  using value_type = T;

  ReportingAllocator() = default;
  template <class Other>
  explicit ReportingAllocator(const ReportingAllocator<Other>&) {}

  T* allocate(size_t count) {
    try {
      return std::allocator<T>().allocate(count);
    } catch (const std::bad_alloc&) {
      fail("out of memory: the host cannot provide ", count * sizeof(T), " bytes");
    }
  }
  void deallocate(T* memory, size_t count) { std::allocator<T>().deallocate(memory, count); }

  bool operator==(const ReportingAllocator&) const = default;
};

/// For what is as large as a stream: a lack of memory is a brook::error, like one on a device.
template <class T>
using HostVector = std::vector<T, ReportingAllocator<T>>;

}  // namespace brook::detail

#endif
