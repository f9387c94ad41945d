#ifndef BROOK_COMPAT_HOST_COPY_H
#define BROOK_COMPAT_HOST_COPY_H

#include <cstddef>
#include <cstring>

#include "base/host_vector.h"
#include "brook/handles.h"

namespace brook::detail {

/// Dense elements on the host, of a type that is known only at run time.
class HostCopy {
public:
  HostCopy(uint64_t count, size_t elementSize)
      : elementSize_(elementSize), bytes_(count * elementSize) {}
  explicit HostCopy(const stream& source)
      : HostCopy(source.elementCount(), source.elementType()->size) {
    source.write(data());
  }

  std::byte* data() { return bytes_.data(); }
  const std::byte* at(uint64_t index) const { return bytes_.data() + index * elementSize_; }

  void set(uint64_t index, const std::byte* element) {
    std::memcpy(data() + index * elementSize_, element, elementSize_);
  }

private:
  size_t elementSize_;
  HostVector<std::byte> bytes_;
};

}  // namespace brook::detail

#endif
